import json
from dataclasses import replace
from io import BytesIO

import pytest
from django.utils import timezone

from compliance.archive import batches
from compliance.archive.importing import IMPORTED, import_archive, inspect_archive
from compliance.inventory import STORES
from memories.models import Session
from memories.services.opting_out import set_opt_out
from memories.services.summaries.extracting import store_extracts
from tenants.actors import system_actor
from tenants.errors import Forbidden, Invalid
from tenants.models import EndUser, Namespace
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tests.compliance.archives import download, edited, files_of, rows_of, zipped

QUERIES = ("Where do I live?", "我对什么过敏？", "Which gateway?", "Contoso", "chess", "office")


def load(api, data, on_progress=None, **limits):
    actor = replace(system_actor(api.tenant.id), **limits)
    return import_archive(actor=actor, file=BytesIO(data), on_progress=on_progress)


def searches(api):
    return [[(hit["content"], pytest.approx(hit["score"], abs=0.01)) for hit in api.search(q)] for q in QUERIES]


def comparable(data):
    """Every imported row, less what belongs to one tenant: the ends of its ids, and its keyed digests."""
    local = ("user", "namespace", "slot", "seat", "digest", "value_digest")
    ids = ("id", "session", "message", "memory", "existing", "child", "parent", "superseded_by")
    return {
        store: [
            {name: value[:-8] if name in ids and value else value for name, value in row.items() if name not in local}
            for row in rows_of(data, store)
        ]
        for store in IMPORTED
        if store not in ("people", "namespaces", "fingerprints")
    }


@pytest.fixture
def archive(api):
    api.say("I live in Zanzibar.", "我对花生过敏。", "I work at Contoso.", "I like chess.")
    api.say("I moved to Graz.", session_id="s2")
    api.delete(f"memories/{next(m['id'] for m in api.memories() if 'Contoso' in m['content'])}/")
    gateway = {"entity": "gateway", "key": "host", "namespace": "ops"}
    memory = api.remember("The gateway is alpha.", value="alpha", **gateway)["memory"]
    api.patch(f"memories/{memory['id']}/", {"value": "bravo"})
    api.remember("The gateway is delta.", value="delta", source="tool", **gateway)
    api.remember("Deploys go through the gateway.", derived_from=[memory["id"]], tags=["a"], metadata={"n": 1})
    api.call("PUT", "state/", {"user_id": "u1", "session_id": "s1", "key": "step", "value": {"at": 2}})
    with tenant_scope(api.tenant.id):
        store_extracts(Session.objects.get(external_id="s1"))
    return download(api)


def test_all_that_is_exported_is_imported_but_for_the_logs_and_evaluations():
    assert {store.name for store in STORES if store.exported} - set(IMPORTED) >= {"jobs", "traces", "audit_log"}
    personal = {store.name for store in STORES if store.exported and store.personal}
    assert {name for name in personal - set(IMPORTED) if not name.startswith("evaluation_")} == {"traces"}


@pytest.mark.parametrize("into", ["another tenant", "the same tenant after an erasure"])
def test_a_round_trip_keeps_every_row_and_the_search_results(api, other_api, archive, into):
    before, target = searches(api), other_api if into == "another tenant" else api
    api.post("erasures/", {"user_id": "u1", "wait": True})

    report = load(target, archive)

    assert (report.errors, report.done) == ([], report.total)
    assert report.skipped == ({"fingerprints": 1} if target is other_api else {})
    assert all(comparable(archive).values())
    assert comparable(download(target)) == comparable(archive)
    assert searches(target) == before
    assert "Zanzibar" not in target.found(QUERIES[0])
    assert "Contoso" not in target.found("Contoso")
    assert not load(target, archive).created
    corrected_away = {"entity": "gateway", "key": "host", "value": "alpha", "stated_at": "2020-01-01T00:00:00Z"}
    assert target.remember("It is alpha.", namespace="ops", **corrected_away)["outcome"] == "rejected"
    target.say("I moved to Linz.", session_id="s2")
    assert target.known(key="home") == ["Lives in Linz."]


def test_an_interrupted_import_resumes(api, other_api, archive, monkeypatch):
    monkeypatch.setattr(batches, "ROWS_PER_BATCH", 2)

    def crash(done, total):
        if done > total / 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        load(other_api, archive, crash)
    report = load(other_api, archive)

    assert (bool(report.present), bool(report.created), report.errors) == (True, True, [])
    assert comparable(download(other_api)) == comparable(archive)
    assert searches(other_api) == searches(api)


def test_a_tenants_archive_brings_its_people_shared_knowledge_and_policies(api, other_api):
    api.post("namespaces/", {"name": "ops", "unique_keys": ["host"]})
    parent = api.remember("The office is in Linz.", shared=True)["memory"]["id"]
    api.remember("Commutes by tram.", derived_from=[parent], namespace="ops")
    api.remember("Likes tea.", user_id="u2")

    report = load(other_api, download(api, tenant=api.tenant.slug))

    assert [report.created[name] for name in ("people", "memories", "derivations")] == [2, 3, 1]
    assert "Linz" in other_api.found("office", user_id="u2")
    with tenant_scope(other_api.tenant.id):
        assert Namespace.objects.get(name="ops").unique_keys == ["host"]


@pytest.mark.parametrize("how", ["deleted", "deleted, then the person erased", "erased", "its session erased"])
def test_a_fact_removed_since_the_export_stays_removed(api, how):
    api.say("I live in Zanzibar.")
    api.say("I like chess.", session_id="s2")
    data, memory = download(api), api.memories(key="home")[0]["id"]
    if how.startswith("deleted"):
        api.delete(f"memories/{memory}/")
    if target := {
        "deleted, then the person erased": {"user_id": "u1"},
        "erased": {"memory_id": memory},
        "its session erased": {"user_id": "u1", "session_id": "s1"},
    }.get(how):
        api.post("erasures/", {**target, "wait": True})

    report = load(api, data)

    assert (report.errors, api.known()) == ([], ["Likes chess."])
    assert "Zanzibar" not in api.found("Where do I live? Zanzibar")
    assert how.startswith("deleted") or b"Zanzibar" not in files_of(download(api))["data/messages.jsonl"]


def test_an_import_into_a_known_person_keeps_the_rules_of_truth(api, other_api):
    other_api.say("I work at Fabrikam.")
    api.say("I live in Zanzibar.", "I work at Contoso.", "I like chess.", "I am allergic to peanuts.")
    other_api.say("I live in Graz.", "I like chess.", "I am allergic to peanuts.")
    other_api.delete(f"memories/{next(m['id'] for m in other_api.memories() if 'peanuts' in m['content'])}/")
    data = download(api)

    first, again = load(other_api, data), load(other_api, data)

    assert (first.errors, again.errors, again.created) == ([], [], {})
    assert sorted(other_api.known()) == ["Likes chess.", "Lives in Graz.", "Works at Contoso."]
    found = other_api.found("Where do I live and work? Allergic to peanuts?")
    assert not [word for word in ("Zanzibar", "Fabrikam", "peanuts") if word in found]


def test_the_importers_limits_hold(api, other_api):
    api.remember("The plan is gold.", source="system")
    api.remember("Is on call.", namespace="ops")
    api.remember("Needs a second look.", namespace="vetted")
    api.remember("Likes tea.", user_id="u2")
    api.remember("The office is in Linz.", shared=True)
    data = download(api, tenant=api.tenant.slug)
    other_api.remember("Was here before.")
    other_api.post("namespaces/", {"name": "vetted", "requires_approval": True})
    with tenant_scope(other_api.tenant.id):
        limits = {
            "bound_user_id": EndUser.objects.get().id,
            "namespace_ids": frozenset(Namespace.objects.values_list("id", flat=True)),
        }

    with pytest.raises(Forbidden):
        load(other_api, data, scopes=frozenset({Scope.READ}))
    report = load(other_api, data, ceiling="tool", scopes=frozenset({Scope.WRITE, Scope.SHARED_WRITE}), **limits)

    assert report.failed == {"namespaces": 1, "people": 1, "memories": 3}
    assert {m["content"]: m["source"] for m in other_api.memories()} == {
        "The plan is gold.": "tool",
        "Was here before.": "user",
    }
    assert [item["type"] for item in other_api.conflicts()] == ["approval"]


def test_a_wish_not_to_be_remembered_stops_an_import(api, other_api):
    api.say("I live in Graz.")
    set_opt_out(actor=system_actor(other_api.tenant.id), user_id="u1", opted_out=True)

    report = load(other_api, download(api))

    assert (report.failed["people"], report.created["messages"], other_api.known()) == (1, 0, [])


def test_a_bad_row_is_reported_and_secrets_are_screened(api, other_api):
    api.say("I live in Graz.")
    for n in range(9):
        api.remember(f"Note {n}.")
    data = download(api)
    home, *notes = rows_of(data, "memories")
    faults = [
        {"status": "true"},
        {"confidence": 7},
        {"stated_at": "yesterday"},
        {"tags": [1]},
        {"id": 5},
        {"namespace": notes[0]["id"]},
    ]
    secret = "My password is hunter2!x"
    rows = [
        home,
        *(note | fault for note, fault in zip(notes, faults, strict=False)),
        notes[6] | {"content": f"{secret}\0", "last_confirmed_at": "2999-01-01T00:00:00Z"},
        notes[7] | {"status": "superseded", "merged": True, "superseded_by": notes[8]["id"]},
        notes[8] | {"status": "superseded", "merged": True, "superseded_by": notes[7]["id"]},
        "{not json",
        "[" * 100_000,
        json.dumps(notes[0] | {"metadata": {"a": json.loads("[" * 60 + "]" * 60)}}),
    ]
    messages = [row | {"content": f"{secret}. I live in Graz."} for row in rows_of(data, "messages")]

    report = load(other_api, edited(data, memories=rows, messages=messages))

    assert sorted((error.line, error.field) for error in report.errors) == [
        *enumerate((name for fault in faults for name in fault), 2),
        *((line, "") for line in (11, 12, 13)),
    ]
    after = download(other_api)
    assert b"hunter2" not in b"".join(files_of(after).values())
    stored = rows_of(after, "memories")
    assert max(row["last_confirmed_at"] for row in stored) < timezone.now().isoformat()
    assert (len(stored), sum(bool(row["superseded_by"]) for row in stored)) == (4, 1)


def test_an_unsound_file_is_refused_whole(api):
    api.remember("Likes tea.")
    data = download(api)
    files = files_of(data)
    unsound = {
        "not a zip": data[:-30],
        "no usable manifest": zipped({"a.txt": "a"}),
        "checksum": zipped(files | {"data/memories.jsonl": files["data/memories.jsonl"].replace(b"tea", b"rum")}),
        "lacks 'data/people": zipped({name: each for name, each in files.items() if "people" not in name}),
        "newer": edited(data, {"version": 2}),
        "unknown": edited(data, {"version": "one"}),
        "as many rows": edited(data, {"counts": {"memories": 5}}),
        "nested": zipped(files | {"manifest.json": "[" * 100_000}),
        "times its size": zipped(files | {"padding": bytes(129 * 1024 * 1024)}),
    }

    assert inspect_archive(BytesIO(data)).counts["memories"] == 1
    for cause, file in unsound.items():
        with pytest.raises(Invalid, match=cause):
            inspect_archive(BytesIO(file))
