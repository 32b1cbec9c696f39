from datetime import datetime

import pytest


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("I ran a marathon last Sunday", "on 2024-03-10"),
        ("I ran a marathon on Friday", "(2024-03-08)"),
        ("I ran a marathon on 3 May", "(2023-05-03)"),
        ("I ran a marathon three days ago", "on 2024-03-10"),
        ("I ran a marathon last month", "in 2024-02"),
        ("I'm flying to Rome on Friday", "(2024-03-15)"),
        ("I'm flying to Rome on January 5th", "(2025-01-05)"),
        ("I'm flying to Rome next week", "in the week of 2024-03-18"),
        ("the deadline is February 31", "February 31."),
    ],
)
def test_a_date_resolves_against_the_message(read, text, resolved):
    (candidate,) = read(text).candidates
    assert resolved in candidate.content


def test_a_plan_lapses_after_its_day_in_the_speakers_zone(read):
    (plan,) = read("I have an exam tomorrow", at=datetime.fromisoformat("2026-05-01T00:30+08:00")).candidates
    assert "2026-05-02" in plan.content
    assert plan.expires_at == datetime.fromisoformat("2026-05-03T00:00+08:00")
