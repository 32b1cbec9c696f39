import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compliance.importing.readers.dates import read_time
from compliance.importing.readers.files import read_file
from compliance.importing.readers.shapes import MOST_BYTES, MOST_ROWS, BadValue, Options, Unreadable


def read(text, encoding="utf-8", **options):
    return read_file(text.encode(encoding), Options(**options))


def fields(text, encoding="utf-8", **options):
    reading = read(text, encoding, **options)
    assert reading.problems == []
    return [row.fields for row in reading.rows]


def places(reading):
    return [(problem.row, problem.field) for problem in sorted(reading.problems)]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        *(("我对花生过敏。", name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk")),
        ("我對花生過敏，住在臺灣。", "gb18030"),
        *((text, "cp1252") for text in ("Works at Müller.", "Likes the café’s crème.", "Pede informação.")),
    ],
)
def test_the_encoding_is_detected(content, encoding):
    assert fields(f"user_id,content\r\nu1,{content}\r\n", encoding) == [{"user_id": "u1", "content": content}]


def test_an_encoding_that_cannot_be_told_must_be_named():
    data = "user_id,content\nu1,Живёт в Москве\n".encode("cp1251")

    with pytest.raises(Unreadable, match="Name it"):
        read_file(data, Options())
    assert read_file(data, Options(encoding="cp1251")).rows[0].fields["content"] == "Живёт в Москве"


@pytest.mark.parametrize(
    "text",
    [
        "User ID;Memory;Confidence;Pinned\nu1;Tea, not coffee;0,5;TRUE\n",
        "sep=|\nuserId|text|confidence|pinned\nu1|Tea, not coffee|50%|yes\n",
        "Memory\t\t\n\n用户\t内容\t置信度\t置顶\n\t\t\t\nu1\tTea, not coffee\t０.５\t是\n",
        '```csv\nuser_id, content, confidence, pinned,\nu1, "Tea, not coffee", .5, 1,\n```\n',
        '[\n  {\n    "user": "u1", "content": "Tea, not coffee",\n    "confidence": "0,5", "pinned": true\n  }\n]',
        '{\n"user_id": "u1", "content": "Tea, not coffee",\n"confidence": 0.5, "pinned": 1, "key": NaN\n}\n',
    ],
)
def test_a_file_reads_alike_however_it_is_laid_out(text):
    assert fields(text) == [{"user_id": "u1", "content": "Tea, not coffee", "confidence": 0.5, "pinned": True}]


@pytest.mark.parametrize(
    ("spelling", "time"),
    [
        *(
            (day, "2024-03-05T00:00:00+00:00")
            for day in [
                "2024年3月5日",
                "2024/3/5",
                "5 Mar 2024",
                "March 5th, 2024",
                "05-Mar-24",
                "20240305",
                "1709596800",
                "1709596800000",
                "45356",
            ]
        ),
        ("2024年3月5日 星期二 下午3点半", "2024-03-05T15:30:00+00:00"),
        ("3/15/24 2:05 PM", "2024-03-15T14:05:00+00:00"),
        ("15.03.2024 10:00 UTC+8", "2024-03-15T10:00:00+08:00"),
        ("Tue Mar 05 2024 10:00:00 GMT-0500 (Eastern Standard Time)", "2024-03-05T10:00:00-05:00"),
    ],
)
def test_dates_are_read_in_other_spellings(spelling, time):
    assert read_time(spelling, order=None).isoformat() == time


@pytest.mark.parametrize(
    "spelling", ["01/02/2024", "24/03/05", "Mar 2024", "5 Mar", "2024", "2024-13-01", "1 2 2024", "5 Mar 2024 9:00 CST"]
)
def test_a_date_that_is_unclear_or_partial_is_not_guessed(spelling):
    with pytest.raises(BadValue):
        read_time(spelling, order=None)


def test_an_option_or_the_rest_of_the_column_settles_day_and_month():
    table = "user_id,content,date\nu1,a,01/02/2024\n"

    assert places(read(table)) == [(2, "stated_at")]
    assert fields(table, date_order="month_first")[0]["stated_at"].startswith("2024-01-02")
    assert fields(table + "u1,b,25/02/2024\n")[0]["stated_at"].startswith("2024-02-01")
    assert places(read(table + "u1,b,25/02/2024\nu1,c,02/25/2024\n")) == [(2, "stated_at")]


def test_a_bad_row_is_reported_by_its_line_and_spoils_no_other():
    table = read('user_id,content,pinned\nu1,"two\nlines",\nu1,a,maybe\nu1,a,b,c\n,a,\nu1,"unclosed,\nu1,last,\n')
    lines = read('{"user_id": 1, "content": "a"}\n\n{"user_id": 1, "cont\n7\n{"user_id": 1, "content": "b"}\n')

    assert places(table) == [(4, "pinned"), (5, ""), (6, "user_id"), (7, "")]
    assert [row.fields["content"] for row in table.rows] == ["two\nlines", "last"]
    assert (places(lines), [row.number for row in lines.rows]) == ([(3, ""), (4, "")], [1, 5])


def test_an_unknown_column_is_reported_and_kept():
    reading = read("id,user_id,content,Region\n7,u1,a,North\n")

    assert (reading.unknown_columns, reading.ignored_columns) == ({"Region"}, {"id"})
    assert reading.rows[0].fields["metadata"] == {"Region": "North"}


def test_the_names_in_an_object_that_is_no_row_stay_out_of_the_report():
    reading = read('{"ada@example.org": [{"content": "a"}]}')

    assert (reading.unknown_columns, places(reading)) == (set(), [(1, "user_id")])


def test_a_mem0_memory_dates_from_its_last_update():
    memory = {"id": "x", "memory": "a", "user_id": "u1", "role": "user", "categories": ["food"], "metadata": None}
    times = {"created_at": "2024-01-01T00:00:00-07:00", "updated_at": "2024-02-01T00:00:00-07:00"}

    reading = read(json.dumps({"results": [memory | times]}, indent=2))

    assert (reading.format, reading.numbered_by) == ("mem0", "item")
    assert {"content": "a", "tags": ["food"], "stated_at": times["updated_at"]}.items() <= reading.rows[
        0
    ].fields.items()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x" * (MOST_BYTES + 1), "at most 16 MiB"),
        ("content\n" + "a\n" * (MOST_ROWS + 1), "at most 50,000"),
        ("user_id,content\n" + '"a"b\n' * 300, "stray quotation mark"),
        ("[" * 100_000, "nested"),
        ('{"metadata": ' + "[" * 40 + "]" * 40 + "}", "nested"),
        ('[\n{"content": "a"}\n{"content": "b"}\n]', "line 3"),
        ("a,b\n1,2\n", "No header"),
        (" \n", "empty"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read(text)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.text('ab ,;"\t\n中é', min_size=1).map(str.strip).filter(bool), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-16", "utf-16-be"]),
)
def test_whatever_a_spreadsheet_writes_reads_back(contents, separator, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["user_id", "content"], *(["u1", each] for each in contents)])

    assert [row["content"] for row in fields(text.getvalue(), encoding)] == contents


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("0123456789/-.:+ TZ年月日点Mar", max_size=30))
def test_any_date_is_read_with_its_zone_or_refused(spelling):
    try:
        time = read_time(spelling, order="day_first")
    except BadValue:
        return
    assert time.utcoffset() is not None
