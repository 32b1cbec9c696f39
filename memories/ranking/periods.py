"""The days that a question names, in English or Chinese."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from memories.language.chinese.numerals import read_number

Period = tuple[int, int]
"""The first and the last day, as ordinals."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_HAN_NUMBER = r"(?:\d{1,2}|[一二两三四五六七八九十]{1,3})"
_HAN_YEAR = rf"(?:{_YEAR} ?年|(?P<years_back>今|去|前)年) ?"
_YEARS_BACK = {"今": 0, "去": 1, "前": 2}
# The first month of each season in the northern hemisphere.
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12, "春": 3, "夏": 6, "秋": 9, "冬": 12}
# The most specific come first, and hide what they match from the rest.
_CALENDAR = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"\b{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR}\b)?",
        rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR}\b)?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}\b",
        rf"\b(?:in|of|during|last|this|early|late|mid)[ -]{_MONTH}",
        rf"\b(?P<season>spring|summer|autumn|fall|winter),? (?:of )?{_YEAR}\b",
        r"\b(?:in|during|over|last|this) (?:the )?(?P<season>spring|summer|autumn|fall|winter)\b",
        rf"(?:{_HAN_YEAR})?(?P<month>{_HAN_NUMBER}) ?月(?: ?(?P<day>{_HAN_NUMBER}) ?[日号])?",
        rf"(?:{_HAN_YEAR})?(?P<season>[春夏秋冬])[天季]",
        _HAN_YEAR,
        rf"\b(?:in|of|during) {_YEAR}\b",
    )
]

_COUNT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTS = {word: count for count, word in enumerate(_COUNT_WORDS)} | {"a": 1, "last": 1, "this": 0}
_COUNTS |= {"上上": 2, "上": 1, "这": 0, "本": 0, "今": 0, "昨": 1, "前": 2, "大前": 3}
_COUNTS |= {"today": 0, "tonight": 0, "this morning": 0, "yesterday": 1, "last night": 1, "day before yesterday": 2}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HAN_WEEKDAYS = dict(zip("一二三四五六日天", (0, 1, 2, 3, 4, 5, 6, 6), strict=True))
_RELATIVE = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"\b(?P<count>day before yesterday|yesterday|last night|today|tonight|this morning)\b",
        rf"\b(?P<count>\d{{1,3}}|a|{'|'.join(_COUNT_WORDS)}) (?P<unit>day|week|month|year)s? ago\b",
        r"\b(?P<count>last|this) (?P<unit>week|month|year)(?:end)?\b",
        rf"\b(?:last|on) (?P<weekday>{'|'.join(_WEEKDAYS)})\b",
        r"(?P<count>大前|前|昨|今)[天晚早日]",
        rf"(?P<count>{_HAN_NUMBER})个?(?P<unit>天|周|星期|月|年)[以之]?前",
        r"(?P<count>上上|上|这|本)个?(?:(?P<unit>周|星期|礼拜)(?P<han_weekday>[一二三四五六日天])?)",
        r"(?P<count>上上|上|这|本)个?(?P<unit>月)",
    )
]
_YEARS_TRIED = 10


def periods(text: str, *, today: date) -> list[Period]:
    """The periods that normalised text names. A date without a year stands for that date in each recent year.

    A date on the calendar wins over a relative one: "last week, as I said on 6 May" is not about the week just past.
    """
    found: list[Period] = []
    for patterns, resolve in ((_CALENDAR, _calendar_periods), (_RELATIVE, _relative_periods)):
        for pattern in patterns:
            for match in pattern.finditer(text):
                with suppress(ValueError, OverflowError):  # "30 February" names no day.
                    found += resolve(match.groupdict(), today)
            text = pattern.sub(" ", text)
        if found:
            break
    return found


def _calendar_periods(parts: dict[str, str], today: date) -> Iterator[Period]:
    if parts.get("year"):
        years = [int(parts["year"])]
    elif parts.get("years_back"):
        years = [today.year - _YEARS_BACK[parts["years_back"]]]
    else:
        years = [today.year - back for back in range(_YEARS_TRIED)]
    for year in years:
        if parts.get("season"):
            yield _months(year, _SEASONS[parts["season"]], count=3)
        elif not parts.get("month"):
            yield _months(year, 1, count=12)
        else:
            month = _MONTHS.index(parts["month"][:3]) + 1 if parts["month"][:3] in _MONTHS else _number(parts["month"])
            length = calendar.monthrange(year, month)[1]
            first, last = _months(year, month)
            if not parts.get("day"):
                yield first, last
            elif 1 <= (day := _number(parts["day"])) <= length:
                yield first + day - 1, first + day - 1


def _relative_periods(parts: dict[str, str], today: date) -> Iterator[Period]:
    now, unit = today.toordinal(), parts.get("unit")
    if parts.get("weekday"):
        day = now - ((today.weekday() - _WEEKDAYS.index(parts["weekday"])) % 7 or 7)
        yield day, day
        return
    back = _COUNTS[parts["count"]] if parts["count"] in _COUNTS else _number(parts["count"])
    if unit in ("year", "年"):
        yield _months(today.year - back, 1, count=12)
    elif unit in ("month", "月"):
        yield _months(today.year, today.month - back)
    elif unit in ("week", "周", "星期", "礼拜"):
        monday = now - today.weekday() - 7 * back
        weekday = _HAN_WEEKDAYS.get(parts.get("han_weekday", ""))
        yield (monday, monday + 6) if weekday is None else (monday + weekday, monday + weekday)
    else:
        yield now - back, now - back


def _months(year: int, month: int, *, count: int = 1) -> Period:
    """`count` months from one that may lie outside 1 to 12."""
    first, after = (date(year + at // 12, at % 12 + 1, 1).toordinal() for at in (month - 1, month - 1 + count))
    return first, after - 1


def _number(text: str) -> int:
    number = read_number(text)
    if number is None:
        raise ValueError("Not a number.")
    return number
