"""Resolves a time expression against the day on which it was said."""

import calendar
from dataclasses import dataclass
from datetime import date, timedelta

from memories.language.english.spelling import spell_out
from memories.language.english.vocabulary import LEXICON, fits
from memories.language.grammar.patterns import Match
from memories.language.grammar.tokens import Token, tokenize

_ROUGH_COUNT = 3


@dataclass(frozen=True)
class Period:
    """The days from `first` to `last`. `unit` is day, weekend, week, month, year, season or rough."""

    first: date
    last: date
    unit: str = "day"

    @property
    def iso(self) -> str:
        return self.first.isoformat()[: {"month": 7, "year": 4}.get(self.unit, 10)]

    @property
    def phrase(self) -> str:
        lead = {"day": "on", "weekend": "on the weekend of", "week": "in the week of", "rough": "around"}
        return f"{lead.get(self.unit, 'in')} {self.iso}"


@dataclass(frozen=True)
class When:
    """`period` is None for a time of day alone. A `named` date ("Friday") is worth keeping beside its ISO form."""

    typed: str
    said_on: date
    period: Period | None
    clock: str = ""
    named: bool = False

    @property
    def value(self) -> str:
        return f"{self.period.iso if self.period else ''} {self.clock.removeprefix('at ')}".strip() or self.typed

    @property
    def phrase(self) -> str:
        if self.period is None or self.period.iso in self.typed:
            return self.typed
        if self.period.unit == "season":
            return f"{self.typed} (said in {self.said_on:%Y-%m})"
        if self.named:
            return f"{self.typed} ({self.period.iso})"
        return f"{self.period.phrase} {self.clock}".strip()


def resolve(token: Token, today: date, *, past: bool) -> When:
    """`past` says which way a bare "Friday" or "3 May" points."""
    match = fits("time_expression", tokenize(token.text))
    if match is None:
        return When(token.text, today, None)
    try:
        period = _calendar(match, today, past) or _weekday(match, today, past) or _relative(match, today)
    except (ValueError, OverflowError):  # 31 February, or a million years ago
        period = None
    named = bool(match["weekday"] or match["month"] or match["day"]) and not match["direction"]
    return When(token.text, today, period, spell_out(match["clock"]), named or bool(match["weekday"] and match["day"]))


def _number(match: Match, name: str, word_class: str = "") -> int:
    return int(LEXICON[word_class or name].canonical(match[name]) or 0)


def _month(year: int, month: int) -> Period:
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return Period(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]), "month")


def _day(day: date) -> Period:
    return Period(day, day)


def _calendar(match: Match, today: date, past: bool) -> Period | None:
    if match["iso"]:
        return _day(date.fromisoformat(match["iso"][0].norm))
    year = int(match["year"][0].norm) if match["year"] else 0
    if not (match["month"] or match["day"]):
        return Period(date(year, 1, 1), date(year, 12, 31), "year") if year else None

    def period(year: int, month: int) -> Period:
        whole = _month(year, month)
        return _day(whole.first.replace(day=int(match["day"][0].norm.rstrip("stndrh")))) if match["day"] else whole

    month = _number(match, "month")
    found = period(year or today.year, month or today.month)
    direction = _number(match, "direction") or (-1 if past else 1)
    if year or (found.first <= today if direction < 0 else found.last >= today):
        return found
    return period(today.year + direction, month) if month else period(today.year, today.month + direction)


def _weekday(match: Match, today: date, past: bool) -> Period | None:
    if not match["weekday"]:
        return None
    offset, direction = _number(match, "weekday") - today.weekday(), _number(match, "direction")
    if direction > 0 or any(token.norm == "week" for token in match.tokens):
        return _day(today + timedelta(offset + 7 * direction))
    if direction < 0 or past:
        return _day(today - timedelta(-offset % 7 or 7))
    return _day(today + timedelta(offset % 7 or (0 if match["direction"] else 7)))


def _relative(match: Match, today: date) -> Period | None:
    if match["near"]:
        return _day(today + timedelta(_number(match, "near", "near_day")))
    if match["season"]:
        return _season(match, today)
    if not match["period"]:
        return None
    steps = _number(match, "direction")
    if not match["direction"]:
        count = match["count"]
        steps = int(count[0].norm) if count and count[0].kind == "number" else _number(match, "count") or 1
        steps = (_ROUGH_COUNT if match["rough"] else steps) * (-1 if match["ago"] else 1)
    period = _shift(today, LEXICON["period"].canonical(match["period"]) or "", steps)
    return Period(period.first, period.last, "rough") if match["rough"] else period


def _season(match: Match, today: date) -> Period:
    """Seasons depend on the hemisphere, so only a generous span is known."""
    year = timedelta(365)
    return (
        Period(today - year, today, "season")
        if _number(match, "direction") < 0
        else Period(today, today + year, "season")
    )


def _shift(today: date, unit: str, steps: int) -> Period:
    monday = today - timedelta(today.weekday())
    if unit == "day":
        return _day(today + timedelta(steps))
    if unit == "month":
        return _month(today.year, today.month + steps)
    if unit == "year":
        return Period(date(today.year + steps, 1, 1), date(today.year + steps, 12, 31), "year")
    monday += timedelta(weeks=steps)
    return Period(monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6), unit)
