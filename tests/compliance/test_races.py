"""A request is stopped at its worst moment, and another runs until it ends or has to wait."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pkgutil import resolve_name
from unittest.mock import patch

from django.db import connection

from compliance.erasure.purging import purge
from compliance.models import Erasure
from memories.models import MemoryRecord, Trace
from memories.services.changes import changing
from memories.services.upkeep.reinforcement import count_uses
from tenants.scope import tenant_scope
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
