import json
import threading
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from compliance import ledger
from compliance.erasure import purging
from compliance.erasure.requesting import request_erasure
from compliance.erasure.targets import find_target
from compliance.inventory import STORES
from memories.language.builtin import BuiltinExtractor
from memories.models import MemoryRecord, OwedJob
from memories.retrieval.index_cache import index_cache
from memories.services.jobs import run_job
from memories.services.upkeep import sweep_tenant
from tenants.scope import tenant_scope
from tenants.services.holds import set_legal_hold

MARKER = "Zanzibar"


def everything(tenant):
    """Every row of the tenant, as text."""
    with tenant_scope(tenant.id):
        return str([list(store.of_tenant().values()) for store in STORES])


def erase(api, status=200, **target):
    return api.post("erasures/", {"wait": True, **target}, status=status)


def begin_without_worker(actor):
    with tenant_scope(actor.tenant_id):
        return request_erasure(actor=actor, target=find_target(actor, user_id="u1"), wake_worker=False)


@pytest.fixture
def person(api):
    api.say(f"I live in {MARKER}.", {"role": "assistant", "content": f"{MARKER} is warm."}, "I like chess.")
    api.say("I work at Contoso.", session_id="s2")
    api.context(f"Where do I live? {MARKER}?", session_id="new")
    return api.memories(key="home")[0]["id"]


def test_the_preview_counts_what_the_receipt_then_reports(api, person):
    before = api.post("erasures/preview/", {"user_id": "u1"})

    receipt = erase(api, user_id="u1")["receipt"]

    assert (before["counts"]["memories"], before["counts"]["messages"], before["blocked"]) == (3, 4, None)
    assert {name: count for name, count in receipt["counts"].items() if count} == before["counts"]
    assert receipt["verified"]
    assert MARKER not in everything(api.tenant)


def test_reads_find_nothing_from_the_moment_of_the_request(api, actor, person):
    bound = api.with_key(user_id="u1")
    begin_without_worker(actor)

    api.get(f"memories/{person}/", expect=404)
    bound.get("memories/", user_id="u1", expect=401)
    assert (api.known(), api.found(MARKER), api.context(MARKER, session_id="s1")["tokens"]) == ([], "", 0)


def test_a_person_who_comes_back_starts_afresh_and_is_left_alone(api, actor, person):
    erasure = begin_without_worker(actor)
    api.say("I live in Graz.")

    run_job(tenant_id=actor.tenant_id, job_id=erasure.job_id)

    assert api.known() == ["Lives in Graz."]


def test_a_crash_halfway_resumes_with_true_counts(api, actor, person, monkeypatch):
    erasure, batches, purge_batch = begin_without_worker(actor), iter(range(8)), purging._purge_batch
    monkeypatch.setattr(purging, "BATCH", 2)
    monkeypatch.setattr(purging, "_purge_batch", lambda *arguments: (next(batches), purge_batch(*arguments))[1])
    run_job(tenant_id=actor.tenant_id, job_id=erasure.job_id)
    assert api.get(f"erasures/{erasure.id}/")["status"] == "pending"

    monkeypatch.setattr(purging, "_purge_batch", purge_batch)
    OwedJob.objects.filter(job=erasure.job_id).update(leased_until=None)
    run_job(tenant_id=actor.tenant_id, job_id=erasure.job_id)

    counts = api.get(f"erasures/{erasure.id}/")["receipt"]["counts"]
    assert (counts["vectors_and_keywords"], counts["messages"], counts["people"]) == (7, 4, 1)


def test_a_job_in_flight_brings_nothing_back(api, monkeypatch):
    reading, erased, finished, extract = (
        threading.Event(),
        threading.Event(),
        threading.Event(),
        BuiltinExtractor.extract,
    )
    monkeypatch.setattr(BuiltinExtractor, "extract", lambda *both: (reading.set(), erased.wait(60), extract(*both))[2])
    monkeypatch.setattr(
        "memories.tasks.jobs.run_job", lambda **ids: (run_job(**ids), erased.is_set() and finished.set())
    )
    api.post("messages/", {"user_id": "u1", "messages": [{"role": "user", "content": f"I live in {MARKER}."}]})
    assert reading.wait(60)

    erase(api, user_id="u1")
    erased.set()

    assert finished.wait(60)
    assert MARKER not in everything(api.tenant)


def test_shared_knowledge_derived_from_the_person_goes_too(api, person):
    derived = api.remember(f"A customer is in {MARKER}.", shared=True, derived_from=[person])["memory"]["id"]
    api.remember("Ships to the islands.", user_id="u2", derived_from=[derived])
    api.context("Where is a customer?", user_id="u2")

    erase(api, user_id="u1")

    assert MARKER not in everything(api.tenant)
    assert [(memory["content"], memory["needs_review"]) for memory in api.memories("u2")] == [
        ("Ships to the islands.", True)
    ]


def test_erasing_a_session_keeps_what_other_sessions_said(api, person):
    api.say("I like chess.", session_id="s2")

    receipt = erase(api, user_id="u1", session_id="s1")["receipt"]

    assert (receipt["counts"]["messages"], receipt["counts"]["sessions"]) == (3, 1)
    assert sorted(api.known()) == ["Likes chess.", "Works at Contoso."]
    assert MARKER not in everything(api.tenant)


@pytest.mark.parametrize("deleted_first", [False, True])
def test_erasing_a_memory_takes_the_messages_that_say_it(api, person, deleted_first):
    if deleted_first:
        api.delete(f"memories/{person}/")

    erase(api, memory_id=person)

    assert [message["content"] for message in api.get("messages/", user_id="u1")["results"]] == [
        "I like chess.",
        "I work at Contoso.",
    ]
    assert MARKER not in everything(api.tenant)


def test_erasing_the_tenant_leaves_only_proof_and_spares_other_tenants(api, other_api, person):
    other_api.say("I live in Graz.")
    erase(api, status=400, tenant="another-slug")

    assert erase(api, tenant=api.tenant.slug)["receipt"]["verified"]

    with tenant_scope(api.tenant.id):
        assert {store.name for store in STORES if store.of_tenant().exists()} <= {"audit_log", "erasures", "jobs"}
    api.get("memories/", user_id="u1", expect=401)
    assert other_api.known() == ["Lives in Graz."]


def test_a_receipt_is_found_by_user_id_and_its_scan_can_fail(api, person):
    erasure = erase(api, memory_id=person)
    erase(api, user_id="someone else")
    assert [found["id"] for found in api.get("erasures/", user_id="u1")["results"]] == [erasure["id"]]
    assert api.get(f"erasures/{erasure['id']}/scan/")["verified"]

    with tenant_scope(api.tenant.id):
        MemoryRecord.objects.filter(id=person).update(content="Put back by hand.")

    assert not api.get(f"erasures/{erasure['id']}/scan/")["verified"]
    assert erasure["id"] in {entry.id for entry in ledger.entries()}


@pytest.mark.parametrize("held", ["u1", None])
def test_a_legal_hold_blocks_erasure_and_retention_and_says_so(api, actor, person, held, monkeypatch):
    set_legal_hold(actor=actor, user_id=held, held=True)
    api.post("namespaces/", {"name": "default", "message_retention_days": 1})

    for target in ({"user_id": "u1"}, {"memory_id": person}, {"tenant": api.tenant.slug}):
        assert erase(api, status=409, **target)["code"] == "legal_hold"
        assert "legal hold" in api.post("erasures/preview/", target)["blocked"]
    api.delete(f"sessions/{api.get('sessions/', user_id='u1')['results'][0]['id']}/", status=409)
    with monkeypatch.context() as clock:
        later = timezone.now() + timedelta(days=40)
        clock.setattr(timezone, "now", lambda: later)
        sweep_tenant(tenant_id=api.tenant.id)
    assert len(api.get("messages/", user_id="u1")["results"]) == 4
    assert "context" in {trace["kind"] for trace in api.get("traces/", user_id="u1")["results"]}

    set_legal_hold(actor=actor, user_id=held, held=False)
    assert erase(api, user_id="u1")["status"] == "completed"


def test_a_process_drops_its_cached_index_of_an_erased_person(api, person):
    index_cache().drop_outdated()
    held = index_cache().nbytes

    erase(api, user_id="u1")
    index_cache().drop_outdated()

    assert index_cache().nbytes < held


def test_the_command_shows_a_preview_until_it_is_told_yes(api, person, capsys):
    call_command("erase", api.tenant.slug, "--user", "u1")
    assert (json.loads(capsys.readouterr().out)["counts"]["memories"], len(api.known())) == (3, 3)

    call_command("erase", api.tenant.slug, "--user", "u1", "--yes")
    assert (json.loads(capsys.readouterr().out)["status"], api.known()) == ("completed", [])

    call_command("erase", api.tenant.slug, "--user", "u1", "--receipts")
    assert [receipt["found_now"] for receipt in json.loads(capsys.readouterr().out)] == [0]
