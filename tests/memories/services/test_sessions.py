"""Sessions, their summaries and the promotion of their memories. Only the sweep summarises, so order is certain."""

import json
import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.models import Conflict, Evidence, MemoryRecord, Message, SearchEntry, Session, StateEntry, SummaryLine
from memories.retrieval.summaries import LONGEST_GAP, summary_of
from memories.services.messages import IncomingMessage, add_messages
from memories.services.summaries import background, cascade, extracting
from memories.services.upkeep import sweep_tenant
from tenants.scope import tenant_scope
from tests.stubs.chat import Answer, ChatServer

TALK = (
    {"role": "system", "content": "You are Atlas 3."},
    "I live in Porto.",
    {"role": "assistant", "content": "Noted, you live in Porto. The ferry leaves at 9."},
    "We agreed that the workshop budget is 4200 euros.",
)


@pytest.fixture
def advance(monkeypatch):
    real_now, ahead = timezone.now, []
    monkeypatch.setattr(timezone, "now", lambda: real_now() + sum(ahead, timedelta()))
    return lambda **time: ahead.append(timedelta(**time))


@pytest.fixture
def sweep(api, monkeypatch):
    monkeypatch.setattr(cascade, "MOST_WOKEN", 0)

    def to_the_end():
        assert any(not sweep_tenant(tenant_id=api.tenant.id) for _ in range(10))

    return to_the_end


def paraphrase(request):
    """An LLM that shares no word with a fact, so that only the messages behind a line can give it away."""
    said = json.loads(request["messages"][-1]["content"])
    lines = ["The workshop is funded.", *(["Their home is Oporto."] if "Porto" in str(said) else [])]
    return {"lines": [{"text": line, "importance": 4} for line in lines]}


@pytest.fixture
def with_llm(settings):
    """Switches the LLM on for one call, so that facts still come from the built-in extractor."""
    with ChatServer(paraphrase) as server:

        def run(call):
            settings.MEMPLATFORM_LLM_URL, settings.MEMPLATFORM_LLM_MODEL = server.url, server.model
            call()
            settings.MEMPLATFORM_LLM_URL = settings.MEMPLATFORM_LLM_MODEL = ""

        run.server = server
        yield run


def session_of(api, session_id="s1"):
    [listed] = api.get("sessions/", user_id="u1", session_id=session_id)["results"]
    return api.get(f"sessions/{listed['id']}/")


def close(api):
    return api.post(f"sessions/{session_of(api)['id']}/close/")


def summaries(api):
    return [memory for memory in api.memories() if memory["kind"] == "summary"]


def summary_text(api):
    """All that either kind of summary serves, quotes included."""
    return json.dumps([session_of(api)["summary"], summaries(api)], ensure_ascii=False).lower()


def stored_text(api):
    with tenant_scope(api.tenant.id):
        texts = [*SummaryLine.objects.values_list("text"), *MemoryRecord.objects.filter(kind="summary").values_list()]
    return str(texts).lower()


def home(api):
    return next(memory for memory in api.memories() if memory["value"] == "Porto")


def test_an_idle_session_closes_and_reopens_with_one_summary_memory(api, sweep, advance):
    api.patch("tenant/", {"session_idle_minutes": 10})
    api.say(*TALK)
    advance(minutes=9)
    sweep()
    assert session_of(api)["closed_at"] is None
    assert summaries(api) == []

    advance(minutes=2)
    sweep()
    [first] = summaries(api)
    assert len(api.get("sessions/", user_id="u1", closed="true")["results"]) == 1
    assert "Assistant: The ferry leaves at 9." in first["content"]
    assert "Atlas" not in first["content"]
    assert TALK[-1] in [quote["quote"] for quote in first["evidence"]]

    api.say("最后决定订三间房。")
    assert session_of(api)["closed_at"] is None
    close(api)
    sweep()
    [second] = summaries(api)
    assert second["id"] == first["id"]
    assert "三间房" in second["content"]
    assert api.conflicts() == []


def test_a_summary_is_found_but_displaces_nothing(api, sweep):
    api.say(*TALK)
    before = api.search("workshop budget", top_k=1)
    close(api)
    sweep()

    results = api.search("workshop budget", top_k=10)

    assert [result["id"] for result in api.search("workshop budget", top_k=1)] == [before[0]["id"]]
    assert summaries(api)[0]["id"] in [result["id"] for result in results[1:]]
    assert [result["score"] for result in results] == sorted((result["score"] for result in results), reverse=True)


ENDINGS = {
    "superseded": lambda api, advance: api.say("I moved to Graz.", session_id="s2"),
    "corrected": lambda api, advance: api.patch(f"memories/{home(api)['id']}/", {"value": "Graz"}),
    "deleted": lambda api, advance: api.delete(f"memories/{home(api)['id']}/"),
    "forgotten": lambda api, advance: api.say("Forget where I live.", session_id="s2"),
    "expired": lambda api, advance: advance(minutes=30),
}


@pytest.mark.parametrize("llm", [False, True], ids=["extracts", "llm"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_no_summary_serves_a_fact_from_the_moment_that_it_ends(api, sweep, advance, with_llm, ending, llm):
    summarise = (lambda: with_llm(sweep)) if llm else sweep
    api.say(*TALK)
    if ending == "expired":
        api.patch(f"memories/{home(api)['id']}/", {"expires_at": (timezone.now() + timedelta(minutes=20)).isoformat()})
    close(api)
    summarise()
    assert ("oporto" if llm else "in porto") in summaries(api)[0]["content"].lower()

    ENDINGS[ending](api, advance)

    assert "porto" not in summary_text(api)
    assert "porto" not in api.found("Where do I live? Porto, Oporto", top_k=20).lower()
    assert ending == "expired" or "porto" not in stored_text(api)
    assert "4200" in summary_text(api)
    summarise()
    assert ("funded" if llm else "4200") in summaries(api)[0]["content"]
    assert "porto" not in summary_text(api) + stored_text(api)
    assert api.conflicts() == []


def test_forgotten_words_that_never_became_a_memory_leave_the_summary(api, sweep):
    api.say("Where is Hall 7?", "Did the Zorblat shipment reach dock 4?")
    close(api)
    sweep()
    assert "zorblat" in stored_text(api)
    assert len(api.memories()) == 1

    api.say("Forget that.")

    assert "zorblat" not in summary_text(api) + stored_text(api)


def test_a_rejected_statement_is_in_no_summary(api, sweep):
    api.post("namespaces/", {"name": "default", "requires_approval": True})
    api.say("I live in Porto.", "Where is Hall 7?")
    close(api)
    sweep()

    api.resolve(api.conflicts()[0]["id"], "keep_existing")
    sweep()

    assert "hall 7" in stored_text(api)
    assert "porto" not in summary_text(api) + stored_text(api)


def test_writes_go_on_while_the_llm_summarises_an_open_session(api, settings):
    def answer(request):
        if "summarise" not in request["messages"][0]["content"]:
            return {"facts": []}
        asked.set()
        may_answer.wait(30)
        return paraphrase(request)

    asked, may_answer = threading.Event(), threading.Event()
    with ChatServer(answer) as server:
        settings.MEMPLATFORM_LLM_URL, settings.MEMPLATFORM_LLM_MODEL = server.url, server.model
        api.say(*(f"Is room {number} free?" for number in range(extracting.STRETCH)))
        assert asked.wait(30)

        api.say("Is the annex free?")

        assert "annex" in summary_text(api)
        assert "funded" not in summary_text(api)
        may_answer.set()
        with background._asking:
            lines = [line["text"] for line in session_of(api)["summary"]]
    assert lines == ["The workshop is funded.", "Is the annex free?"]


def test_the_end_of_a_shared_fact_reaches_the_summaries_that_repeat_it(api, sweep):
    gateway = {"shared": True, "entity": "gateway", "key": "port"}
    api.remember("The gateway port is 8080.", value=8080, **gateway)
    api.say("Which port does Atlas use?", {"role": "assistant", "content": "The gateway port is 8080."})
    close(api)
    sweep()
    assert "8080" in summaries(api)[0]["content"]

    api.remember("The gateway port is 9090.", value=9090, **gateway)

    assert "port is 8080" not in summary_text(api)


def test_what_an_llm_wrote_while_a_fact_was_deleted_is_discarded(api, sweep, with_llm):
    api.say(*TALK)
    close(api)
    fact = home(api)

    def delete_meanwhile(request):
        api.delete(f"memories/{fact['id']}/")
        connection.close()
        return paraphrase(request)

    with_llm.server.script(delete_meanwhile, paraphrase)
    with_llm(sweep)

    assert "funded" in stored_text(api)
    assert "porto" not in stored_text(api)


def test_extracts_stand_in_for_an_llm_that_fails(api, sweep, with_llm):
    api.say(*TALK)
    close(api)
    with_llm.server.script(Answer(status=401))

    with_llm(sweep)

    assert with_llm.server.requests
    assert "4200" in summaries(api)[0]["content"]


def test_deleting_a_summary_masks_nothing_and_sticks(api, sweep):
    api.say(*TALK)
    close(api)
    sweep()

    api.delete(f"memories/{summaries(api)[0]['id']}/")

    assert not any(message["masked"] for message in api.get("messages/", user_id="u1")["results"])
    api.say("The venue is Hall 7.")
    close(api)
    sweep()
    assert [summary["content"] for summary in summaries(api)] == ["User: The venue is Hall 7."]


def test_message_retention_reaches_both_kinds_of_summary(api, sweep, advance, with_llm):
    api.post("namespaces/", {"name": "default", "message_retention_days": 1})
    api.say(*TALK)
    close(api)
    with_llm(sweep)
    assert "funded" in stored_text(api)

    advance(days=2)
    with_llm(sweep)

    assert stored_text(api) == "[]"


def test_a_long_sessions_summary_is_bounded_and_admits_its_lag(actor):
    turns = [IncomingMessage(role="user", content=f"Some idle talk of the kind {'x' * n}.") for n in range(1, 300)]
    turns[2] = IncomingMessage(role="user", content="We decided that Ines signs on 3 May.")
    add_messages(actor=actor, user_id="u1", messages=turns, wake_worker=False)
    with tenant_scope(actor.tenant_id):
        session = Session.objects.get()
        lagging = summary_of(session, before=250)
        extracting.store_extracts(session)
        with CaptureQueriesContext(connection) as queries:
            summary = summary_of(session, before=250)

    assert (lagging.unsummarised, lagging.lines[-1].last) == (250 - LONGEST_GAP, 249)
    assert summary.unsummarised == 0
    assert summary.lines[0].text == turns[2].content
    assert all(line.last < 250 for line in summary.lines)
    assert len(summary.lines) <= extracting.MOST_LINES
    assert len(queries) <= 6


def test_deleting_a_session_leaves_only_long_term_memories(api, sweep):
    api.say(*TALK)
    api.remember("Wants the blue draft.", scope="session", session_id="s1")
    api.call("PUT", "state/", {"user_id": "u1", "session_id": "s1", "key": "step", "value": 1})
    close(api)
    sweep()
    assert "ferry" in api.found("ferry")

    api.delete(f"sessions/{session_of(api)['id']}/")

    assert home(api)["evidence"] == []
    assert not any(word in api.found("ferry blue draft", session_id="s1") for word in ("ferry", "blue"))
    with tenant_scope(api.tenant.id):
        assert not any(model.objects.exists() for model in (Session, Message, StateEntry, SummaryLine, Evidence))
        assert SearchEntry.objects.count() == MemoryRecord.objects.filter(scope="user").exclude(kind="summary").count()


SEAT = {"key": "seat", "value": "aisle", "scope": "session", "session_id": "s1"}


@pytest.mark.parametrize("by", ["use", "corroboration"])
def test_a_sessions_memory_is_promoted_when_it_keeps_coming_up(api, sweep, by):
    api.remember("Wants an aisle seat.", **SEAT)
    sweep()
    assert api.found("aisle seat") == ""

    for _ in range(5 if by == "use" else 2):
        api.search("aisle seat", session_id="s1") if by == "use" else api.remember("Wants an aisle seat.", **SEAT)
    sweep()

    assert api.found("aisle seat") == api.found("aisle seat", session_id="s1") == "Wants an aisle seat."


def test_promotion_does_not_overwrite_a_more_trusted_fact(api, sweep):
    api.remember("Has a window seat.", key="seat", value="window", source="system")
    for _ in range(3):
        api.remember("Wants an aisle seat.", **SEAT)

    sweep()

    assert api.found("seat") == "Has a window seat."
    assert "aisle" in api.found("seat", session_id="s1")
    with tenant_scope(api.tenant.id):
        assert Conflict.objects.get().type == "contradiction"
