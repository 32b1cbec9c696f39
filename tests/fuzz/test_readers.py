"""No input crashes a parser or a language rule: each returns, or raises the error that it declares."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import readers
from benchmarks.scaling import UNITS
from memories.language.llm.summarising import LONGEST_LINE, Said, write_lines
from memories.providers.chat import Completion
from memories.retrieval.filters import FIELD_NAMES, OPERATORS
from memories.rules import item_filters

fuzz = settings(max_examples=3 * int(os.environ.get("FUZZ_EXAMPLES", "10")))

DATES = [
    *[
        "0000",
        "9999",
        "0001-01-01",
        "9999-12-31",
        "2026-02-30",
        "31/12/",
        "T24:00",
        "+23:59",
        "1e999",
        "9" * 30,
        "²",
        "٣",
    ],
    *[
        "February 29",
        "last ",
        "next ",
        "in ",
        " years ago",
        " days",
        "since ",
        "until ",
        "week",
        "the 31st",
        " at 25pm",
    ],
    *["年", "13月", "2月30日", "零", "万", "天后", "年前", "个月", "下周", "去年", "号", "点"],
]
WORDS = [
    "I ",
    "my ",
    "not ",
    "moved to ",
    "forget ",
    "我",
    "不",
    "的",
    "了",
    "İ",
    "ß",
    "\0",
    "\r",
    "\u2028",
    "\ufeff",
    "?",
]
texts = st.lists(st.sampled_from(UNITS) | st.sampled_from(DATES + WORDS) | st.text(max_size=4), max_size=12).map(
    "".join
)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | texts | st.sampled_from([10**400, "\ud800"])
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=4)


def spoiled(sample):
    """The sample with one part of it, at any depth, replaced by any JSON."""
    if isinstance(sample, dict):
        return values | st.one_of([spoiled(v).map(lambda new, k=k: sample | {k: new}) for k, v in sample.items()])
    if isinstance(sample, list):
        return values | spoiled(sample[0]).map(lambda new: [new, *sample[1:]])
    return values


TIME = "2026-03-02T10:00:00Z"
IMPORTED = [
    {"user_id": "u", "content": "Hi.", "tags": ["a"], "metadata": {"a": 1}, "stated_at": TIME, "confidence": 1},
    {"results": [{"id": "1", "memory": "Hi.", "user_id": "u", "categories": ["a"], "created_at": TIME}]},
    {"user_id": "u", "session_id": "s", "messages": [{"role": "user", "content": "Hi.", "created_at": TIME}]},
]
CONVERSATION = {
    "user": "u",
    "messages": [{"id": "m", "text": "Hi.", "role": "user", "time": TIME}],
    "writes": [{"id": "w", "content": "Hi.", "value": 1, "source": "user", "deleted": False}],
    "questions": [{"question": "What?", "evidence": ["m"], "answer": "Hi", "stale": ["a"], "namespaces": ["n"]}],
    "probes": [{"question": "What?", "never": ["a"]}],
    "facts": [{"value": "Hi", "evidence": ["m"]}],
}
CLAIM = {"message": 0, "quote": "I keep bees", "action": "affirm", "key": "hobby", "value": "bees", "content": "Bees."}


@pytest.mark.parametrize("name", readers.READERS)
@fuzz
@given(texts)
def test_any_text_is_read_or_refused(name, text):
    readers.READERS[name](text)


@fuzz
@given(st.sampled_from([b"", b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf", b"content\n", b"PK\x03\x04"]), st.binary())
def test_any_bytes_are_read_or_refused(start, rest):
    for read in (readers.read_import, readers.read_data_set, readers.read_archive):
        read(start + rest)


@fuzz
@given(st.one_of(list(map(spoiled, IMPORTED))))
def test_any_imported_record_is_read_or_refused(record):
    readers.read_import(json.dumps(record).encode())


@fuzz
@given(spoiled(CONVERSATION))
def test_any_data_set_is_read_or_refused(conversation):
    readers.read_data_set(json.dumps(conversation).encode())


@fuzz
@given(
    spoiled({"version": 1, "created_at": TIME, "scope": "user", "counts": {"memories": 1}}).filter(
        lambda m: isinstance(m, dict)
    )
)
def test_any_manifest_is_read_or_refused(manifest):
    readers.read_archive(readers.archive_of(b"{}\n", manifest))


@fuzz
@given(st.data())
def test_a_damaged_archive_is_read_or_refused(data):
    archive = bytearray(readers.archive_of(b"{}\n"))
    for _ in range(2):
        archive[data.draw(st.integers(0, len(archive) - 1))] = data.draw(st.integers(0, 255))
    readers.read_archive(bytes(archive))


@fuzz
@given(st.sampled_from(FIELD_NAMES), values | st.dictionaries(st.sampled_from(OPERATORS), values))
def test_any_search_filter_is_read_or_refused(name, test):
    readers.read_filters({name: test})


@fuzz
@given(values, st.sampled_from(item_filters.OPERATORS), values)
def test_a_store_filter_compares_any_two_values(value, operator, operand):
    assert item_filters.matches({"a": value}, {"a": {operator: operand}}) in (True, False)


@fuzz
@given(spoiled([CLAIM]))
def test_an_llm_may_propose_anything(facts):
    readers.extract_with_llm("I keep bees.", facts)


@fuzz
@given(spoiled([{"text": "Keeps bees.", "importance": 3}]))
def test_any_summary_by_an_llm_gives_short_lines(lines):
    model = readers.ScriptedModel([])
    model.reply = Completion(json.dumps({"lines": lines}))
    assert all(0 < len(line.text) <= LONGEST_LINE for line in write_lines(model, [Said("user", "", "I keep bees.")]))
