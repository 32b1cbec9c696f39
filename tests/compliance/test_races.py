"""A request is stopped at its worst moment, and another runs until it ends or has to wait."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pkgutil import resolve_name
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from django.db import connection

from compliance.erasure.purging import purge
from compliance.models import Erasure
from memories.models import MemoryRecord, Trace
from memories.services.changes import changing
from memories.services.jobs import run_job
from memories.services.messages import IncomingMessage, add_messages
from memories.services.summaries import cascade
from memories.services.summaries.background import summarise_session
from memories.services.upkeep.reinforcement import count_uses
from tenants.scope import tenant_scope
from tests.operators import new_operator, page_url, signed_in
from tests.product import eventually

WAITS_FOR_ME = "SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"


def someone_waits():
    with connection.cursor() as cursor:
        cursor.execute(WAITS_FOR_ME)
        return cursor.rowcount


@contextmanager
def overtaken(*, after, by):
    """When the function named by `after` first returns, `by` runs on another connection."""
    function, others = resolve_name(after), []

    def other():
        try:
            by()
        finally:
            connection.close()

    def pausing(*arguments, **options):
        result = function(*arguments, **options)
        if not others:
            others.append(None)
            others[0] = pool.submit(other)
            eventually(lambda: others[0].done() or someone_waits())
        return result

    with ThreadPoolExecutor(1) as pool, patch(after, pausing):
        yield
    others[0].result()


def erase(api, **target):
    assert api.post("erasures/", {**target, "wait": True})["status"] == "completed"


def traces_saying(api, word):
    with tenant_scope(api.tenant.id):
        return [trace for trace in Trace.objects.all() if word in trace.prompt + trace.query]


def served_together(api):
    """A shared memory and a person's own, which one trace quotes."""
    shared = api.remember("The office closes at six.", shared=True)["memory"]["id"]
    own = api.remember("Leaves the office at five.")["memory"]["id"]
    text = api.context("When does the office close, and when do I leave the office?")["text"]
    assert "closes at six" in text
    assert "at five" in text
    return shared, own


def test_a_list_survives_the_erasure_of_its_person(api):
    api.remember("Lives in Lisbon.")
    with overtaken(after="memories.api.memories.MemoryList.page", by=lambda: erase(api, user_id="u1")):
        api.memories()
    with tenant_scope(api.tenant.id):
        assert not Trace.objects.exists()


def test_a_context_whose_session_is_erased_meanwhile_keeps_none_of_its_words(api):
    api.say("The harbour was lovely.")
    session = {"user_id": "u1", "session_id": "s1"}
    with overtaken(after="memories.retrieval.context.building._fit", by=lambda: erase(api, **session)):
        api.context(**session)
    assert traces_saying(api, "harbour") == []


def test_the_erasure_of_a_session_takes_a_trace_that_is_just_being_stored(api):
    api.say("The harbour was lovely.")
    session = {"user_id": "u1", "session_id": "s1"}
    with overtaken(after="memories.retrieval.context.building.save_trace", by=lambda: erase(api, **session)):
        api.context(**session)
    assert traces_saying(api, "harbour") == []


def test_shared_knowledge_cannot_be_built_on_a_person_who_is_being_erased(api):
    own = api.remember("Lives in Lisbon.")["memory"]["id"]
    body = {"shared": True, "content": "A customer lives in Lisbon.", "derived_from": [own]}
    with overtaken(after="compliance.erasure.requesting.doomed_ids", by=lambda: api.request("POST", "memories/", body)):
        erase(api, user_id="u1")
    with tenant_scope(api.tenant.id):
        assert not MemoryRecord.objects.filter(content__contains="Lisbon").exists()


def test_an_erasure_and_a_shared_deletion_that_reach_one_trace_both_succeed(api):
    shared, own = served_together(api)
    with overtaken(after="compliance.erasure.requesting.count_deleted", by=lambda: api.delete(f"memories/{shared}/")):
        erase(api, memory_id=own)
    assert traces_saying(api, "office") == []


def test_counting_uses_and_a_shared_deletion_that_reach_one_trace_both_succeed(api, actor):
    shared, _ = served_together(api)
    with overtaken(
        after="memories.services.upkeep.reinforcement._reinforce", by=lambda: api.delete(f"memories/{shared}/")
    ):
        assert count_uses(actor) == 1
    assert traces_saying(api, "closes at six") == []


def test_a_shared_deletion_leaves_alone_the_rows_that_are_being_purged(api, monkeypatch):
    shared, _ = served_together(api)
    api.remember("Must leave before closing time.", derived_from=[shared])
    monkeypatch.setattr("memories.services.operations.owe", lambda *arguments, **options: None)
    erasure = api.post("erasures/", {"user_id": "u1"})["id"]
    with tenant_scope(api.tenant.id):
        owed = Erasure.objects.get(id=erasure)
    with overtaken(after="memories.services.removal.flag_dependants", by=lambda: purge(owed)):
        api.delete(f"memories/{shared}/")
    assert api.get(f"erasures/{erasure}/scan/")["verified"]


def test_counting_uses_survives_the_erasure_of_the_traces_that_it_found(api, actor, monkeypatch):
    _, own = served_together(api)

    def erasing_first(*arguments):
        erase(api, memory_id=own)
        return changing(*arguments)

    monkeypatch.setattr("memories.services.upkeep.batches.changing", erasing_first)
    assert count_uses(actor) == 0


@pytest.fixture
def summarised(api, monkeypatch):
    """A shared memory, a person's own, and the summary of a closed session that repeats both."""
    monkeypatch.setattr(cascade, "MOST_WOKEN", 0)
    shared = api.remember("The gateway port is 8080.", shared=True, entity="gateway", key="port", value=8080)
    api.say("I live in Porto.", {"role": "assistant", "content": "The gateway port is 8080."})
    [own], [session] = api.memories(), api.get("sessions/", user_id="u1")["results"]
    api.post(f"sessions/{session['id']}/close/")
    summarise_session(tenant_id=api.tenant.id, session_id=session["id"])
    [summary] = api.known(kind="summary")
    assert "8080" in summary
    assert "Porto" in summary
    return SimpleNamespace(shared=shared["memory"]["id"], own=own["id"], session=session["id"])


def move_gateway(api):
    api.remember("The gateway port is 9090.", shared=True, entity="gateway", key="port", value=9090)


def summaries_saying(api, words):
    with tenant_scope(api.tenant.id):
        return list(cascade.summary_memories().filter(content__contains=words))


def test_counting_the_use_of_a_summary_and_a_shared_change_that_blanks_it_both_succeed(api, actor, summarised):
    served = [result.get("kind") for result in api.search("Porto gateway port 8080") if result["score"] >= 0.3]
    assert "summary" in served
    with overtaken(after="memories.services.upkeep.reinforcement._reinforce", by=lambda: move_gateway(api)):
        assert count_uses(actor) == 1
    assert summaries_saying(api, "8080") == []


def test_a_job_and_a_shared_change_that_blank_one_summary_both_succeed(api, actor, summarised, monkeypatch):
    """The job has the session and wants its summary, and the shared change takes them the other way round."""
    monkeypatch.setattr("memories.services.summaries.extracting.STRETCH", 1)
    said = [IncomingMessage(role="user", content="I moved to Graz.")]
    job = add_messages(actor=actor, user_id="u1", session_id="s1", messages=said, wake_worker=False)
    with overtaken(after="memories.services.jobs.keep_up", by=lambda: move_gateway(api)):
        run_job(tenant_id=api.tenant.id, job_id=job.id)
    assert api.get(f"jobs/{job.id}/")["status"] == "completed"
    assert summaries_saying(api, "8080") == summaries_saying(api, "Porto") == []


def test_a_summary_is_stored_while_a_shared_change_waits(api, summarised):
    with tenant_scope(api.tenant.id):
        cascade.owe_summaries([summarised.session])
    with overtaken(after="tenants.services.owners.select_values", by=lambda: move_gateway(api)):
        summarise_session(tenant_id=api.tenant.id, session_id=summarised.session)
    assert summaries_saying(api, "8080") == []


def test_an_erasure_that_has_locked_its_person_lets_a_shared_change_by(api, summarised):
    with overtaken(after="compliance.erasure.requesting.require_no_hold", by=lambda: move_gateway(api)):
        erase(api, memory_id=summarised.own)
    assert summaries_saying(api, "8080") == summaries_saying(api, "Porto") == []


def test_a_batch_of_own_and_shared_items_and_a_shared_deletion_both_succeed(api):
    shared, _ = served_together(api)
    writes = [{"labels": labels, "key": "k", "value": {"n": 1}} for labels in (["users", "u1"], ["rules"])]
    with overtaken(after="memories.services.store.writing._apply", by=lambda: api.delete(f"memories/{shared}/")):
        api.post("store/write/", {"user_at": 1, "writes": writes})
    assert traces_saying(api, "closes at six") == []


def test_a_bulk_action_on_own_and_shared_memories_and_a_shared_deletion_both_succeed(api):
    shared, own = served_together(api)
    other = api.remember("The lift is slow.", shared=True)["memory"]["id"]
    client = signed_in(new_operator(api.tenant))
    with overtaken(after="memories.services.changes.index_memories", by=lambda: api.delete(f"memories/{shared}/")):
        client.post(page_url(MemoryRecord), {"action": "pin", "_selected_action": [own, other]})
    assert [api.get(f"memories/{each}/")["pinned"] for each in (own, other)] == [True, True]
