import threading
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from memories import reranking
from memories.providers.reranker import RerankerUnavailable
from memories.retrieval.context.relevant import find_relevant, prepare_search
from memories.retrieval.context.request import ContextRequest
from memories.stopwatch import Stopwatch


@pytest.fixture
def spy(monkeypatch):
    """A reranker that favours the word "zebra", and notes what it read and in how many transactions."""
    seen = SimpleNamespace(texts=[], depths=[])

    def score(query, texts):
        seen.texts += texts
        seen.depths.append(len(connection.atomic_blocks))
        return [10.0 if "zebra" in text else -10.0 for text in texts]

    seen.score = score
    monkeypatch.setattr("memories.retrieval.recall.get_reranker", lambda: seen)
    return seen


@pytest.mark.parametrize(
    ("query", "answer", "others"),
    [
        ("Where does my sister live?", "My sister moved to Porto.", ["My sister hates live music.", "I like tea."]),
        ("我妹妹住在哪里？", "我妹妹搬到成都了。", ["我妹妹不喜欢吃辣。", "我喜欢喝茶。"]),
    ],
)
def test_the_real_model_lifts_the_answer_and_explains_it(store, query, answer, others):
    reranking.get_reranker(patient=True)
    store.say(answer, *others)
    outcome = store.search(query, mode="thorough")
    parts = [result.match.signals.get("cross_encoder", 0) for result in outcome.results]
    assert (outcome.warnings, outcome.results[0].content) == ([], answer)
    assert parts[0] > max(parts[1:])
    assert store.find("What is the boiling point of mercury?", mode="thorough", min_score=0.3) == []


def test_the_cross_encoder_reorders_and_scores_still_fall(store, spy, each_arm):
    store.say("The bees stung a zebra.", "I keep many bees at home.")
    fast = store.find("bees at the home")
    results = store.search("bees at the home", mode="thorough").results
    scores = [result.match.score for result in results]
    assert fast[0] != results[0].content == "The bees stung a zebra."
    assert scores == sorted(scores, reverse=True)


def test_fast_never_asks_for_the_model(store, monkeypatch):
    monkeypatch.setattr("memories.retrieval.recall.get_reranker", lambda: pytest.fail("loaded"))
    store.remember("Keeps bees")
    assert store.find("bees") == ["Keeps bees"]


def test_a_reply_is_read_with_its_speaker_and_question_outside_any_transaction(store, spy):
    store.say({"content": "Nice! When did you start?", "name": "Bo"}, {"content": "I began in May.", "name": "Ada"})
    store.search("When did Ada start?", mode="thorough")
    assert "When did you start? Ada: Ada began in May." in spy.texts
    assert spy.depths == [len(connection.atomic_blocks)]


def test_a_question_that_was_filtered_out_is_not_read(store, spy):
    store.say({"role": "assistant", "content": "When did you start?"}, {"content": "In May.", "metadata": {"a": 1}})
    store.search("start in May", mode="thorough", filters={"metadata.a": 1})
    assert spy.texts == ["In May."]


def test_masked_words_never_reach_the_model(store, spy):
    store.converse("I live in Lisbon. The weather was lovely on the walk today.")
    store.converse("I moved to Porto.")
    store.search("Where do I live, and how was the weather?", mode="thorough")
    assert any("weather" in text for text in spy.texts)
    assert not any("Lisbon" in text for text in spy.texts)


def test_the_work_is_bounded_and_later_results_remain(store, spy):
    store.say(*(f"Hive {number} has bees." for number in range(30)))
    assert len(store.find("bees", mode="thorough", top_k=30)) == 30
    assert len(spy.texts) == 20


def test_a_context_is_ranked_thoroughly_too(store, spy):
    store.say("The bees stung a zebra.", "I keep many bees at home.")
    request = ContextRequest(query="bees", user_id="ada", mode="thorough")
    found = find_relevant(
        store.actor, request, prepare_search(request), recent="", in_session=False, stopwatch=Stopwatch()
    )
    assert "cross_encoder" in found.results[0].match.signals


def test_without_its_model_thorough_ranks_as_fast_and_says_why(store, settings, tmp_path):
    settings.MEMPLATFORM_RERANKER_MODEL = str(tmp_path)
    store.remember("Keeps bees")
    outcome = store.search("bees", mode="thorough")
    [warning] = outcome.warnings
    assert "'fast' was used" in warning
    assert "tokenizer.json" in warning
    assert outcome.results[0].match == store.search("bees").results[0].match
    with pytest.raises(CommandError, match="reranking model"):
        call_command("fetch_model", "--reranker")


def test_a_slow_first_load_holds_up_no_search_and_a_failed_one_is_tried_again(settings, monkeypatch):
    settings.MEMPLATFORM_RERANKER_MODEL = "slow"
    downloaded, loads = threading.Event(), []

    def load(**_):
        loads.append(downloaded.wait(30))
        if len(loads) == 1:
            raise RerankerUnavailable("The hub is down.")
        return "the model"

    for name, value in {"load_reranker": load, "WAIT_SECONDS": 0, "RETRY_SECONDS": -1, "_latest": None}.items():
        monkeypatch.setattr(reranking, name, value)
    with pytest.raises(RerankerUnavailable, match="still loading"):
        reranking.get_reranker()
    downloaded.set()
    assert "hub is down" in str(reranking._latest.outcome.exception(30))
    assert reranking.get_reranker(patient=True) == "the model"
