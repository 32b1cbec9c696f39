from datetime import UTC, datetime

import pytest

from memories.retrieval.filters import parse_filters
from tenants.errors import Invalid

JANUARY, MAY = datetime(2025, 1, 1, tzinfo=UTC), datetime(2025, 5, 1, tzinfo=UTC)
CASES = [
    ({}, "ABCuv"),
    ({"kind": "note"}, "A"),
    ({"kind": {"ne": "note"}}, "BC"),
    ({"kind": {"in": ["note", "preference"]}}, "AB"),
    ({"source": "user"}, "BCu"),
    ({"source": {"ne": "inferred"}}, "ABCu"),
    ({"entity": "Rex", "key": "toy"}, "A"),
    ({"tags": "red"}, "AB"),
    ({"tags": ["red", "big"]}, "A"),
    ({"tags": {"in": ["big", "blue"]}}, "A"),
    ({"tags": {"ne": "big"}}, "BC"),
    ({"session_id": 7}, "Bu"),
    ({"session_id": {"ne": "7"}}, "ACv"),
    ({"session_id": {"in": ["7", "8"]}}, "Buv"),
    ({"agent_id": "pip"}, "Bu"),
    ({"confidence": {"gt": 0.5, "lte": 0.9}}, "C"),
    ({"stated_at": {"lt": "2025-02-01"}}, "Au"),
    ({"stated_at": {"gte": "2025-05-01T08:00:00+08:00", "lte": "2025-05-01T00:00:00Z"}}, "B"),
    ({"metadata.rank": {"gte": 3}}, "Au"),
    ({"metadata.rank": {"lt": 3}}, "B"),
    ({"metadata.rank": 10.0}, "A"),
    ({"metadata.rank": {"in": [2, "high"]}}, "BC"),
    ({"metadata.rank": {"ne": 2}}, "ACuv"),
    ({"metadata.rank": {"gt": "a"}}, "C"),
    ({"metadata.rank": None}, "v"),
    ({"metadata.paid": True}, "A"),
    ({"metadata.paid": {"gt": 0}}, ""),
    ({"metadata.shop.city": "成都"}, "AB"),
    ({"metadata.0": "it's 100%s"}, "C"),
    ({"metadata.contains": "\0"}, ""),
]


def test_every_filter_holds_for_memories_and_messages_in_each_arm(store, each_arm):
    first = {"rank": 10, "paid": True, "shop": {"city": "成都"}}
    store.remember(
        "widget A",
        **{"kind": "note", "source": "system", "entity": "Rex", "key": "toy", "value": "widget"},
        **{"tags": ["red", "big"], "confidence": 1.0, "stated_at": JANUARY, "metadata": first},
    )
    store.remember(
        "widget B",
        **{"kind": "preference", "tags": ["red"], "session_id": "7", "agent_id": "pip", "confidence": 0.5},
        **{"stated_at": MAY, "metadata": {"rank": 2, "shop.city": "成都"}},
    )
    store.remember("widget C", confidence=0.9, metadata={"rank": "high", "0": "it's 100%s"})
    store.say({"content": "widget u", "created_at": JANUARY, "metadata": {"rank": 3}}, session_id="7")
    store.say({"content": "widget v", "role": "assistant"}, session_id="8")
    found = [(test, "".join(sorted(text[-1] for text in store.find("widget", filters=test)))) for test, _ in CASES]
    assert found == CASES


def test_filters_apply_before_the_limit(store):
    store.say(*(f"Bees, bees and hive {number}." for number in range(30)))
    store.remember("Paints fences", tags=["chore"])
    assert store.find("bees", top_k=1, filters={"tags": "chore"}) == ["Paints fences"]


@pytest.mark.parametrize(
    ("name", "test", "cause"),
    [
        ("rank", 3, "no filter 'rank'"),
        ("metadata.", 3, "no filter"),
        ("metadata.rank", {"near": 3}, "no operator 'near'"),
        ("metadata.rank", {"gt": [3]}, "a number or a string"),
        ("kind", {}, "Give a value"),
        ("kind", "fcat", "one of: fact"),
        ("kind", ["fact"], "any of several"),
        ("key", {"gt": "a"}, "does not apply"),
        ("key", None, "must be a string"),
        ("key", {"in": []}, "takes a list"),
        ("key", {"in": "abc"}, "takes a list"),
        ("tags", [], "at least one"),
        ("confidence", "high", "must be a number"),
        ("confidence", 10**400, "must be a number"),
        ("stated_at", {"gt": "last week"}, "ISO 8601"),
    ],
)
def test_a_filter_that_makes_no_sense_is_refused_by_name(name, test, cause):
    with pytest.raises(Invalid, match=cause) as refusal:
        parse_filters({name: test})
    assert refusal.value.field == f"filters.{name}"
