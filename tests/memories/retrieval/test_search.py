import json
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.models import MemoryRecord, Status, Trace
from memories.services.correction import correct_memory
from memories.services.removal import delete_memory
from tenants.errors import Invalid

JANUARY, MARCH, MAY, JULY = (datetime(2025, month, 1, tzinfo=UTC) for month in (1, 3, 5, 7))
CHORES = ["Irons shirts", "Waters ferns", "Mends bicycles", "Bakes rye bread", "Paints fences", "Tunes pianos"]


def test_a_chinese_fact_answers_a_chinese_and_an_english_question(store):
    store.say("明天下午要开会。", "我对花生过敏。", "我的车是蓝色的。", "周末想去爬山。")
    assert store.find("我有什么忌口？对什么过敏？")[0] == "我对花生过敏。"
    assert store.find("What food am I allergic to?")[0] == "我对花生过敏。"


def test_an_exact_match_is_first_and_passes_a_threshold_that_unrelated_facts_do_not(store):
    for content in [*CHORES, "Keeps bees"]:
        store.remember(content)
    scores = [result.match.score for result in store.search("Keeps bees").results]
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] < scores[0] <= 1
    assert store.find("Keeps bees", min_score=0.5) == ["Keeps bees"]


def test_include_and_top_k_choose_what_comes_back(store):
    store.remember("Keeps bees")
    store.say("The bees swarmed.", "The bees came back.")
    assert store.find("bees", include=["memories"]) == ["Keeps bees"]
    assert sorted(store.find("bees", include=["messages"])) == ["The bees came back.", "The bees swarmed."]
    assert len(store.find("bees", top_k=2)) == 2


def test_a_memory_and_the_message_that_says_no_more_take_one_place(store):
    store.converse({"content": "I live in Lisbon.", "external_id": "m1"})
    [result] = store.search("Where do I live?").results
    assert [quote.external_id for quote in result.evidence] == ["m1"]


def test_a_deletion_and_a_correction_show_in_the_very_next_search(store):
    bees, bread = store.remember("Keeps bees"), store.remember("Bakes rye bread")
    assert len(store.find("bees")) == 2
    delete_memory(actor=store.actor, memory_id=bees.id)
    correct_memory(actor=store.actor, memory_id=bread.id, fields={"content": "Plays the oboe"})
    assert store.find("bees") == ["Plays the oboe"]
    assert store.find("rye bread", min_score=0.5) == []
    assert store.find("Plays a woodwind instrument", min_score=0.3) == ["Plays the oboe"]


def test_rows_that_the_index_still_lists_are_replaced_rather_than_leaving_a_gap(store):
    stale = [store.remember(f"Hive {number} holds bees").id for number in range(7)]
    for content in CHORES[:3]:
        store.remember(content)
    with store.scope():
        MemoryRecord.objects.filter(id__in=stale).update(status=Status.ARCHIVED)
    found = store.find("bees in a hive", top_k=2)
    assert len(found) == 2
    assert set(found) < set(CHORES)


def test_expiry_holds_with_no_sweep_and_no_write(store, monkeypatch):
    now = timezone.now()
    store.remember("The door code changes today", expires_at=now + timedelta(hours=1))
    store.remember("Paints doors")
    assert store.find("door code", top_k=1) == ["The door code changes today"]
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(hours=2))
    assert store.find("door code", top_k=1) == ["Paints doors"]


def test_as_of_finds_what_held_then(store):
    store.remember("The service listens on 8080", key="port", value=8080, stated_at=JANUARY)
    store.remember("The service listens on 9090", key="port", value=9090, stated_at=MAY)
    delete_memory(actor=store.actor, memory_id=store.remember("The service is slow", stated_at=JANUARY).id)
    store.say({"content": "The service crashed.", "created_at": JULY})
    assert store.find("service", as_of=JANUARY - timedelta(days=1)) == []
    assert store.find("service", as_of=MARCH) == ["The service listens on 8080"]
    assert store.find("service", as_of=MAY) == ["The service listens on 9090"]
    assert sorted(store.find("service")) == ["The service crashed.", "The service listens on 9090"]


def test_a_pending_value_is_not_served_and_the_standing_one_is_disputed(store):
    store.remember("Is on the gold plan", key="plan_tier", value="gold", source="system")
    store.remember("Is on the free plan", key="plan_tier", value="free", source="user")
    [result] = store.search("Which plan?").results
    assert (result.record.value, result.record.disputed) == ("gold", True)
    assert store.find("Which plan?", as_of=timezone.now()) == ["Is on the gold plan"]


def test_an_old_value_does_not_come_back_through_its_message(store):
    store.converse({"content": "I live in Porto. The trams were packed today.", "created_at": JANUARY})
    store.converse({"content": "I live in Graz.", "created_at": MAY})
    assert "Porto" not in " ".join(store.find("Do I live in Porto?"))
    [trams] = store.search("packed trams", top_k=1).results
    assert trams.masked
    assert "trams were packed" in trams.content
    assert "Porto" in " ".join(store.find("Where do I live?", as_of=MARCH))


def test_both_ends_of_a_very_long_message_are_found_as_passages(store, use_endpoint):
    use_endpoint(dimensions=64, max_batch=10)
    filler = "".join(f"Item {number} on the agenda was put off again. " for number in range(1400))
    assert store.say(f"My locker is in Trondheim. {filler}The parrot is called Ozymandias.") == []
    for query, word in [("locker Trondheim", "Trondheim"), ("What is the parrot called?", "Ozymandias")]:
        [passage] = store.find(query)
        assert word in passage
        assert len(passage) < 1000


def test_prompts_tool_errors_and_recalled_blocks_are_not_searched(store):
    store.say(
        {"role": "system", "content": "Known: the user likes figs."},
        {"role": "developer", "content": "Mention figs."},
        {"role": "tool", "content": "Error: no figs were found"},
        {"role": "tool", "content": '{"error": "figs timed out"}'},
        {"role": "tool", "content": '{"error": null, "stock": "pears"}'},
        {"role": "assistant", "content": None},
        "<memory>Likes figs.</memory> Any dessert ideas?",
    )
    assert sorted(store.find("figs")) == ["Any dessert ideas?", '{"error": null, "stock": "pears"}']


def test_the_trace_names_what_was_served_and_holds_neither_its_text_nor_a_secret(store):
    memory = store.remember("Keeps bees")
    store.say("The bees swarmed.")
    outcome = store.search("bees\0 \ud83d my password is Tr0ub4dor&3")
    with store.scope():
        trace = Trace.objects.filter(id=outcome.trace_id).values().get()
    assert [item["id"] for item in trace["served"]] == [str(result.match.id) for result in outcome.results]
    assert (trace["user_id"], trace["memory_ids"]) == (memory.user_id, [memory.id])
    assert trace["query"].startswith("bees")
    assert all(item["signals"] for item in trace["served"])
    assert not any(text in json.dumps(trace, default=str) for text in ("Keeps", "swarmed", "Tr0ub4dor"))


def test_a_question_about_an_unknown_user_is_not_kept_where_erasure_cannot_find_it(store):
    outcome = store.search("Is Zed ill?", user_id="zed", session_id="Zed's", filters={"entity": "Zed"})
    with store.scope():
        assert "Zed" not in json.dumps(Trace.objects.filter(id=outcome.trace_id).values().get(), default=str)


def test_a_blank_query_is_refused(store):
    with pytest.raises(Invalid, match="blank"):
        store.search(" \0 ")


def test_more_results_take_no_more_queries(store):
    def queries():
        store.search("bees")
        with CaptureQueriesContext(connection) as captured:
            store.search("bees")
        return len(captured)

    store.remember("Keeps bees")
    store.say("The bees swarmed.")
    few = queries()
    for content in CHORES[:4]:
        store.remember(content)
        store.say(f"{content} today.", session_id=content)
    assert queries() == few
