from datetime import date

import pytest

from memories.ranking.periods import periods

THURSDAY = date(2024, 3, 14)


def named(text):
    return [tuple(str(date.fromordinal(day)) for day in period) for period in periods(text, today=THURSDAY)]


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("on november 6, 2023?", "2023-11-06", "2023-11-06"),
        ("the 7th of july 2023", "2023-07-07", "2023-07-07"),
        ("what happened on 2023-02-01", "2023-02-01", "2023-02-01"),
        ("in february 2024", "2024-02-01", "2024-02-29"),
        ("winter 2022", "2022-12-01", "2023-02-28"),
        ("in 2021", "2021-01-01", "2021-12-31"),
        ("yesterday", "2024-03-13", "2024-03-13"),
        ("three days ago", "2024-03-11", "2024-03-11"),
        ("last week", "2024-03-04", "2024-03-10"),
        ("last thursday", "2024-03-07", "2024-03-07"),
        ("4 months ago", "2023-11-01", "2023-11-30"),
        ("last week, as i said on 6 may 2023", "2023-05-06", "2023-05-06"),
        ("2023年4月1日做了什么", "2023-04-01", "2023-04-01"),
        ("去年十二月二十五号", "2023-12-25", "2023-12-25"),
        ("去年夏天", "2023-06-01", "2023-08-31"),
        ("前天", "2024-03-12", "2024-03-12"),
        ("两天前", "2024-03-12", "2024-03-12"),
        ("上周三", "2024-03-06", "2024-03-06"),
        ("上个月", "2024-02-01", "2024-02-29"),
    ],
)
def test_a_date_in_a_question_becomes_its_days(text, first, last):
    assert named(text) == [(first, last)]


def test_a_date_without_a_year_stands_for_each_recent_year():
    assert {("2023-12-01", "2023-12-31"), ("2022-12-01", "2022-12-31")} <= set(named("in december"))


@pytest.mark.parametrize("text", ["may i march on?", "port 2024", "30 february 2023", "2023-13-45", "13月"])
def test_what_is_no_date_names_no_days(text):
    assert named(text) == []
