import json
import threading
from contextlib import contextmanager

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import override_settings

from memories.language.extraction import Candidate, Extraction, Span
from memories.language.llm.prompt import estimate_tokens
from memories.models import MemoryRecord
from memories.providers import chat
from memories.services import jobs
from memories.services.learning import get_extractor
from tenants.models import EndUser
from tenants.scope import tenant_scope
from tests.stubs.chat import Answer, ChatServer, fact, facts

# Wording that the built-in grammar does not read.
CELLO = "Weekends mostly vanish into cello practice"
BEES = "Beekeeping has swallowed my weekends"
BEES_FACT = fact(BEES, "habit", "beekeeping", "Beekeeping has swallowed their weekends.")


@pytest.fixture
def llm(monkeypatch):
    monkeypatch.setattr(chat, "BACKOFF_SECONDS", 0)
    with ChatServer() as server, override_settings(**server.settings):
        yield server


def rejections(job):
    return [decision["reason"] for decision in job["decisions"] if decision["outcome"] == "rejected"]


def test_one_call_adds_to_the_grammar_without_duplicates(api, llm):
    reply = facts(BEES_FACT, BEES_FACT, fact("I live in Graz", "city", "Graz", "Lives in Graz."))
    llm.script(f"<think>{{so}}</think>Sure:\n```json\n{json.dumps(reply)}\n```")
    job = api.say("I live in Graz.", {"role": "assistant", "content": "Nice."}, BEES)
    assert sorted(api.known()) == ["Beekeeping has swallowed their weekends.", "Lives in Graz."]
    assert [decision["outcome"] for decision in job["decisions"]] == ["created", "created"]
    assert job["extraction"] == {"extractor": "llm", "prompt_tokens": 100, "completion_tokens": 20}
    assert len(llm.requests) == 1


def test_nothing_is_asked_without_new_words_of_the_users(api, llm):
    api.say({"role": "assistant", "content": "You live in Graz."}, {"role": "user", "content": " "})
    assert llm.requests == []


def test_the_schema_bounds_the_reply_by_the_length_of_the_text(api, llm):
    api.say("hello")
    api.say("Rain again, and so it goes. " * 10)
    short, long = (r["response_format"]["json_schema"]["schema"]["properties"]["facts"] for r in llm.requests)
    assert short["maxItems"] == 1 < long["maxItems"]


def test_an_empty_list_is_a_success_with_no_facts(api, llm):
    job = api.say("hello")
    assert (job["decisions"], job["warnings"], job["extraction"]["extractor"]) == ([], [], "llm")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [('{"facts": [{"quote": "I li', "cut off"), (Answer(status=503), "HTTP 503"), ({"facts": "none"}, "no list")],
)
def test_a_failing_model_leaves_the_grammars_facts_and_a_warning(api, llm, reply, cause):
    llm.script(reply)
    job = api.say("I live in Graz.")
    assert api.known() == ["Lives in Graz."]
    assert cause in job["warnings"][0]
    assert "built-in" in job["warnings"][0]
    assert job["extraction"]["extractor"] == "builtin"


def test_a_change_that_the_model_misses_still_ends_the_fact(api, llm):
    api.say("I own a red kayak.")
    api.say("I sold the kayak.")
    assert [memory["negated"] for memory in api.memories()] == [True]
    assert ["", "owns", "red kayak"] in json.loads(llm.requests[1]["messages"][-1]["content"])["known"]


def test_a_change_that_only_the_model_sees_ends_the_fact(api, llm):
    api.say("I own a red kayak.")
    llm.script(facts(fact("That kayak finally sank", "owns", "red kayak", "No longer owns a red kayak.", "deny")))
    api.say("That kayak finally sank")
    assert api.known() == ["No longer owns a red kayak."]


def test_the_model_cannot_delete_a_repeated_fact(api, llm):
    api.say("My cat is called Biscuit.")
    before = api.known()
    llm.script(facts(fact("My cat is called Biscuit", "name", "Biscuit", "", "delete")))
    assert rejections(api.say("My cat is called Biscuit.")) == ["not_asked_to_forget"]
    assert api.known() == before != []


def test_a_request_to_forget_that_only_the_model_reads_is_carried_out(api, llm):
    api.say("I own a red kayak.")
    request = "Scrub the kayak business from your notes"
    llm.script(facts(fact(request, "owns", "kayak", "", "forget")))
    api.say(request)
    assert api.known() == []


def test_an_unrelated_fact_does_not_retire_a_true_one(api, llm):
    api.say("I am a nurse at Elm Clinic.")
    before, said = set(api.known()), "I organise Elm Clinic's book club"
    llm.script(
        facts(
            fact(said, "occupation", "nurse", "Is no longer a nurse.", "deny"),
            fact(said, "occupation", "book club", "Organises Elm Clinic's book club."),
        )
    )
    api.say(said)
    assert before
    assert before <= set(api.known())


def test_an_invented_fact_is_a_rejected_decision(api, llm):
    llm.script(facts(fact("I am going to Rome", "upcoming", "Rome", "Plans a trip to Rome.")))
    assert rejections(api.say("我每周三去游泳。")) == ["quote_not_found"]
    assert api.known() == ["每周三去游泳。"]


@pytest.mark.parametrize(
    ("text", "reason"), [("Imagine I live in Oslo.", "not_own_words"), ("If I live in Oslo, I ski.", "hypothetical")]
)
def test_the_model_cannot_assert_what_the_grammar_knows_was_not_claimed(api, llm, text, reason):
    llm.script(facts(fact("I live in Oslo", "home", "Oslo", "Lives in Oslo.")))
    assert rejections(api.say(text)) == [reason]
    assert "Lives in Oslo." not in api.known()


def test_nul_and_lone_surrogates_in_the_reply_are_cleaned(api, llm):
    llm.script(json.dumps(facts(fact(BEES, "hab\0it", "beekeeping\0", "Beekeeping\0swallowed weekends\ud800"))))
    api.say(BEES)
    assert api.known() == ["Beekeeping swallowed weekends\ufffd"]


def test_a_long_message_is_split_within_the_budget_and_both_ends_are_read(api, llm):
    cello = fact(CELLO, "habit", "cello practice", f"{CELLO}.")

    def read(request):
        new = json.dumps(json.loads(request["messages"][-1]["content"])["new"])
        return facts(*(found for found in (BEES_FACT, cello) if found["quote"] in new))

    llm.script(read)
    api.say(f"{BEES}. {'Rain again, and so it goes. ' * 500}{CELLO}.")
    assert len(api.known()) == 2
    assert 1 < len(llm.requests) < 6
    assert all(estimate_tokens("".join(m["content"] for m in r["messages"])) <= 3000 for r in llm.requests)


def test_a_user_erased_while_the_model_works_stays_erased(api, llm):
    llm.script(facts(BEES_FACT))
    llm.hold()
    job = api.post("messages/", {"user_id": "u1", "session_id": "s1", "messages": [{"role": "user", "content": BEES}]})
    assert llm.asked.wait(30)
    with tenant_scope(api.tenant.id):
        EndUser.objects.all().delete()
    with pytest.MonkeyPatch.context() as patch:
        tried = threading.Event()
        attempt = jobs.changing

        @contextmanager
        def watched(*arguments):
            try:
                with attempt(*arguments) as changes:
                    yield changes
            finally:
                tried.set()

        patch.setattr(jobs, "changing", watched)
        llm.release()
        assert tried.wait(30)
    api.get(f"jobs/{job['job_id']}/", expect=404)
    with tenant_scope(api.tenant.id):
        assert not MemoryRecord.objects.exists()


class Shouting:
    name = "shouting"

    def extract(self, batch):
        text = batch.turns[-1].text
        return Extraction([Candidate(text.upper(), (Span(len(batch.turns) - 1, 0, len(text)),))])


def test_a_custom_extractor_replaces_both(api, llm):
    with override_settings(MEMPLATFORM_EXTRACTOR=f"{__name__}.Shouting"):
        job = api.say("I live in Graz.")
    assert (api.known(), job["extraction"]["extractor"], llm.requests) == (["I LIVE IN GRAZ."], "shouting", [])


@pytest.mark.parametrize(
    "wrong",
    [
        {"MEMPLATFORM_EXTRACTOR": "no.such.Extractor"},
        {"MEMPLATFORM_EXTRACTOR": "collections.Counter"},
        {"MEMPLATFORM_LLM_MODEL": "alone"},
        {"MEMPLATFORM_LLM_URL": "no-scheme", "MEMPLATFORM_LLM_MODEL": "m"},
    ],
)
def test_a_wrong_setting_is_named(wrong):
    with override_settings(**wrong), pytest.raises(ImproperlyConfigured, match=next(iter(wrong))):
        get_extractor()
