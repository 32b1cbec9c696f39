import tomllib
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.language.builtin import BuiltinExtractor, read_statement
from memories.language.chinese.dates import find_dates
from memories.language.chinese.numerals import read_number
from memories.language.extraction import Batch, KnownFact, Turn

TABLE = tomllib.loads((Path(__file__).parent / "chinese_cases.toml").read_text(encoding="utf-8"))
WEDNESDAY = datetime(2026, 5, 6, 0, 30, tzinfo=timezone(timedelta(hours=8)))


def extract(text, name=""):
    return BuiltinExtractor().extract(Batch((Turn("user", text, WEDNESDAY, name),)))


def is_replaced(old, new):
    same_value = old.value in new.value or new.value in old.value
    return (old.entity, old.key) == (new.entity, new.key) and (same_value or not (new.multi or new.negated))


def remember(messages):
    facts, forgets, turns = [], [], []
    for message in messages:
        if message == "/":
            turns = []
            continue
        turns.append(Turn("assistant" if message.startswith("A:") else "user", message.removeprefix("A:"), WEDNESDAY))
        known = tuple(KnownFact(f.entity, f.key, f.value, f.multi, f.negated) for f in facts)
        found = BuiltinExtractor().extract(Batch(tuple(turns), len(turns) - 1, known))
        forgets += [f"forget|{forget.entity}|{','.join(forget.keys)}|{forget.topic}" for forget in found.forgets]
        for new in found.candidates:
            facts = [*(old for old in facts if not is_replaced(old, new)), new]
    return [f"{f.entity}|{f.key}|{'¬' * f.negated}{f.value}|{f.content}" for f in facts] + forgets


@pytest.mark.parametrize("case", TABLE["cases"], ids=range(len(TABLE["cases"])))
def test_a_conversation_leaves_the_facts_that_hold(case):
    lines = remember(case["says"])
    text = "\n".join(lines)
    assert [part for part in case.get("has", []) if part not in text] == [], text
    assert [part for part in case.get("lacks", []) if part in text] == [], text
    assert len(lines) == case.get("count", len(lines)), text


@pytest.mark.parametrize("text", TABLE["junk"])
def test_what_is_no_lasting_claim_leaves_nothing(text):
    assert remember([text]) == []


def test_evidence_is_the_facts_own_clause():
    text = "我叫周岚，住在杭州，喜欢茶和咖啡"
    spans = [candidate.evidence[0] for candidate in extract(text).candidates]
    assert [text[span.start : span.end] for span in spans] == ["我叫周岚", "住在杭州", "茶", "咖啡"]


def test_fillers_before_a_request_to_forget_are_part_of_the_request():
    assert extract("算了 刚才那句忘掉吧").forgets[0].evidence.start == 0
    assert extract("我住在杭州，这句别记").forgets[0].evidence.start == 6


def test_a_named_speaker_owns_their_facts_and_relatives():
    found = extract("我住在杭州，我妈住在西安", name="阿岚").candidates
    assert [(c.entity, c.content) for c in found] == [
        ("阿岚", "阿岚住在杭州。"),
        ("阿岚/mother", "阿岚的妈妈住在西安。"),
    ]


def test_a_plan_lapses_at_the_end_of_its_day_in_the_speakers_zone():
    (plan,) = extract("明天体检").candidates
    assert plan.expires_at.isoformat().startswith("2026-05-07T23:59")
    assert plan.expires_at.utcoffset() == timedelta(hours=8)


@pytest.mark.parametrize(
    ("text", "reason"), [("我住在杭州吗", "question"), ("如果我住在杭州", "hypothetical"), ("我以前住在杭州", "past")]
)
def test_a_drop_gives_its_reason(text, reason):
    assert [dropped.reason for dropped in extract(text).dropped] == [reason]


@pytest.mark.parametrize(
    ("text", "slot"),
    [
        ("用户住在杭州。", ("", "home", "杭州")),
        ("对花生过敏", ("", "allergy", "花生")),
        ("是一名护士。", ("", "occupation", "护士")),
        ("订单服务的端口是8080", ("订单服务", "port", "8080")),
    ],
)
def test_a_memorys_own_text_gets_its_slot(text, slot):
    found = read_statement(text, sent_at=WEDNESDAY)
    assert (found.entity, found.key, found.value) == slot


@pytest.mark.parametrize(
    ("text", "past", "labels"),
    [
        ("大前天", True, ["2026-05-03"]),
        ("下下周一", False, ["2026-05-18"]),
        ("周一", False, ["2026-05-11"]),
        ("周五", True, ["2026-05-01"]),
        ("三月五号", False, ["2027-03-05"]),
        ("去年十二月", True, ["2025-12"]),
        ("两周后", False, ["2026-05-20"]),
        ("2月30日", False, []),
        ("每周三", False, []),
    ],
)
def test_dates_resolve_against_the_day_of_the_message(text, past, labels):
    assert [found.period.label for found in find_dates(text, today=date(2026, 5, 6), past=past)] == labels


@pytest.mark.parametrize(
    ("text", "number"),
    [("十二", 12), ("两百五", 250), ("一百零五", 105), ("二〇二六", 2026), ("3万", 30000), ("猫", None)],
)
def test_numerals_are_read(text, number):
    assert read_number(text) == number


PHRASES = [message for case in TABLE["cases"] for message in case["says"]] + TABLE["junk"]
FRAGMENTS = st.one_of(
    st.builds(
        lambda text, start, end: text[start:end], st.sampled_from(PHRASES), st.integers(0, 5), st.integers(1, 20)
    ),
    st.sampled_from(["，", " ", "。", "？", "、", "和", "了", "[redacted]", "“引文”", "9999年12月31日", "😀", "\n"]),
    st.text(max_size=2),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(FRAGMENTS, max_size=4).map("".join), min_size=3, max_size=3))
def test_any_text_gives_valid_spans_and_no_secret(texts):
    turns = tuple(Turn(role, text, WEDNESDAY) for role, text in zip(("user", "assistant", "user"), texts, strict=True))
    found = BuiltinExtractor().extract(Batch(turns))
    spans = [span for candidate in found.candidates for span in candidate.evidence]
    for span in spans + [forget.evidence for forget in found.forgets]:
        assert turns[span.turn].role == "user"
        assert 0 <= span.start < span.end <= len(texts[span.turn])
    assert all(candidate.key and "[redacted]" not in candidate.content for candidate in found.candidates)
