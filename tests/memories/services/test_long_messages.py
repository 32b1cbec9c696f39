"""One message cannot hold a worker for long, and the caller is told what was left."""

import json
from datetime import UTC, datetime

import pytest

from memories.language import builtin
from memories.language.extraction import Batch, Turn
from memories.language.llm import extractor
from memories.language.llm.claims import read_claim
from memories.language.llm.quotes import QuoteFinder
from memories.providers.chat import ChatConfig, Completion
from memories.services import indexing
from tests.stubs.chat import fact

NOW = datetime(2026, 3, 2, tzinfo=UTC)


def batch_of(*texts):
    return Batch(tuple(Turn("user", text, NOW) for text in texts))


class Model:
    config = ChatConfig(url="", model="test")

    def __init__(self, *facts):
        self.facts, self.shown = facts, ""

    def complete(self, prompt, **options):
        self.shown += prompt[-1]["content"]
        return Completion(json.dumps({"facts": self.facts}))


@pytest.fixture
def little_room(monkeypatch):
    monkeypatch.setattr(builtin, "MAX_MESSAGE_TOKENS", 20)


@pytest.mark.parametrize(
    ("first", "filler", "last"),
    [("I live in Graz. ", "Rain again. ", "I play the oboe."), ("我住在杭州。", "又下雨了。", "我对花生过敏。")],
)
def test_the_job_names_the_words_that_were_not_read_and_they_are_searchable(api, little_room, first, filler, last):
    text = first + filler * 10 + last

    job = api.say(text)

    [rest] = [each for each in job["skipped"] if each["reason"] == "not_read"]
    assert text[rest["start"] : rest["end"]].replace(filler, "") == last
    assert "not_read" in job["warnings"][0]
    assert len(api.known()) == 1
    assert last in api.found(last)


def test_each_message_has_its_own_room_and_a_pasted_block_takes_none(little_room):
    texts = ["Rain again. " * 10, f"```\n{'x = 1. ' * 100}\n```\nI live in Graz."]

    assert [found.value for found in builtin.BuiltinExtractor().extract(batch_of(*texts)).candidates] == ["Graz"]


def test_the_llm_neither_sees_nor_can_quote_what_the_grammar_did_not_read(little_room):
    model = Model(fact("I keep bees", "hobby", "bees", "Keeps bees."))

    found = extractor.LlmExtractor(model).extract(batch_of("Rain again. " * 10 + "I keep bees."))

    assert ("Rain" in model.shown, "bees" in model.shown, found.candidates) == (True, False, [])


def test_the_llm_is_shown_only_the_start_of_an_endless_sentence():
    model = Model()

    found = extractor.LlmExtractor(model).extract(batch_of("drizzle " * extractor.MOST_CHARACTERS))

    assert model.shown.count("drizzle") * len("drizzle ") == extractor.MOST_CHARACTERS
    assert "shown only the first" in found.warnings[0]


def test_a_claim_is_checked_against_as_many_words_however_long_its_sentence():
    claim = read_claim(fact("I keep bees", "hobby", "bees", "Keeps bees."))

    short, long = (QuoteFinder(batch_of(f"{'la ' * n}I keep bees{' la' * n}")).find(claim) for n in (500, 5000))

    assert (short.sentence, short.clause, short.before) == (long.sentence, long.clause, long.before)


def test_the_end_of_a_long_message_is_found_by_keywords_until_the_sweep_embeds_it(api, monkeypatch):
    monkeypatch.setattr(indexing, "PASSAGES_AT_ONCE", 1)
    text = "The weather report went on as before. " * 15 + "The spare key is under the gnome."

    job = api.say({"role": "assistant", "content": text})

    assert "keywords only" in job["warnings"][0]
    assert "gnome" in api.found("gnome")
    assert indexing.embed_missing(tenant_id=api.tenant.id) > 0
    assert indexing.embed_missing(tenant_id=api.tenant.id) == 0
