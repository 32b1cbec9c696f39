import json
from datetime import UTC, datetime, timedelta

import pytest

from evaluation.conversations import BUNDLED_SUITE
from evaluation.datasets import as_item, from_item, parse_data_set, read_data_set
from evaluation.fields import BadDataSet


def line(user="ada", message=None, question=None):
    return json.dumps(
        {
            "user": user,
            "messages": [{"id": "m1", "session": "s1", "text": "我住在成都\u2028吧"} | (message or {})],
            "questions": [{"question": "Where?", "evidence": ["m1"]} | (question or {})],
        },
        ensure_ascii=False,
    )


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "set.jsonl"
        path.write_bytes(text.encode(encoding))
        return read_data_set(path)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_read_alike_however_they_were_saved(read, encoding, newline):
    first, second = read(newline.join([line(), "", line("bob"), " "]), encoding)
    assert (first.user, first.messages[0].text, second.line) == ("ada", "我住在成都\u2028吧", 3)


def test_numbers_serve_as_ids(read):
    [conversation] = read(line(42, {"id": 7}, {"evidence": ["7"], "category": 2}))
    assert (conversation.user, conversation.questions[0].evidence) == ("42", {conversation.messages[0].id})


def test_a_time_keeps_its_offset_and_one_without_is_utc(read):
    local, plain = read(f"{line('a', {'time': '2024-04-01T08:00+08:00'})}\n{line('b', {'time': '2024-04-01 08:00'})}")
    assert local.messages[0].time.utcoffset() == timedelta(hours=8)
    assert plain.messages[0].time == datetime(2024, 4, 1, 8, tzinfo=UTC)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"user": "bob", ', "not JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ("[]", "must be an object"),
        ("[", "JSON array"),
        (line("bob", question={"answer": float("nan")}), "answer must be a string or a finite number"),
        (line("bob", question={"answer": {"city": "Leeds"}}), "answer must be a string"),
        ('{"user": "bob", "messages": {}}', "messages must be a list"),
        (line(), "'ada' is on line 1 too"),
        (line(None), "user must be a string"),
        (line("bob", {"text": None}), r"messages\[0\].text"),
        (line("bob", {"role": "robot"}), r"messages\[0\].role"),
        (line("bob", {"time": "01/02/2024"}), r"messages\[0\].time is '01/02/2024'"),
        (line("bob", question={"question": " "}), r"questions\[0\].question"),
        (line("bob", question={"evidence": []}), "at least one"),
        (line("bob", question={"evidence": ["m9"]}), "names 'm9'"),
    ],
)
def test_a_fault_is_reported_with_its_line(read, bad, cause):
    with pytest.raises(BadDataSet, match=f"line 2: .*{cause}"):
        read(f"{line()}\n{bad}\n")


def test_another_encoding_is_reported_rather_than_guessed(read):
    with pytest.raises(BadDataSet, match="line 1: this is not UTF-8"):
        read(line(message={"text": "我住在成都"}), "gbk")


def test_a_missing_or_empty_file_is_reported(read, tmp_path):
    with pytest.raises(BadDataSet, match="cannot be read"):
        read_data_set(tmp_path / "absent.jsonl")
    with pytest.raises(BadDataSet, match="no questions"):
        read("\n")


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"facts": [{"value": " "}]}, r"facts\[0\].value"),
        ({"writes": [{"id": "w", "content": "a", "derived_from": ["w"]}]}, "no earlier write"),
        ({"writes": [{"id": "m1", "content": "a"}]}, r"writes\[0\].id"),
        ({"writes": [{"id": "w", "content": "a", "conflict": "yes"}]}, "true or false"),
        ({"probes": [{"question": "a"}]}, r"probes\[0\].never"),
    ],
)
def test_a_faulty_label_is_reported(read, labels, cause):
    with pytest.raises(BadDataSet, match=cause):
        read(json.dumps(json.loads(line()) | labels))


def test_every_label_survives_being_stored():
    for conversation in read_data_set(BUNDLED_SUITE):
        stored = json.loads(json.dumps(as_item(conversation, screen=str)))
        assert from_item(conversation.line, stored) == conversation


def test_a_whole_number_from_a_data_frame_loses_its_point(read):
    [conversation] = read(line(question={"answer": [12.0, 1.5], "stale": [8080.0, " Leeds "]}))
    assert (conversation.questions[0].answer, conversation.questions[0].stale) == ("12, 1.5", ("8080", "Leeds"))


@pytest.mark.parametrize("time", ["0001-01-01T00:00:00", "9999-12-31T23:00:00-05:00", "2026-03-02T10:00:00+20:00"])
def test_a_time_that_the_api_would_refuse_is_refused_before_the_run(time):
    line = {"user": "ada", "messages": [{"id": "m1", "text": "Hello.", "time": time}], "facts": []}
    with pytest.raises(BadDataSet, match=r"line 1: messages\[0\]\.time must lie in"):
        parse_data_set(json.dumps(line).encode(), called="The file")
