"""Times as people and spreadsheets spell them. One that could mean two days is refused."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from dateutil import parser

from compliance.importing.readers.shapes import BadValue

NOT_A_DATE = "This is not a whole date. Write it like 2024-03-05 or 2024-03-05T10:00:00Z."
AMBIGUOUS = "The order of day, month and year is unclear. Set date_order to day_first or month_first."
LONGEST_SPELLING = 80
SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)

_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[年./-] ?(\d\d?) ?[月./-] ?(\d\d?)(?!\d) ?[日号號]?")
_CHINESE_CLOCK = re.compile(r"(\d\d?)[点點时時](?:(半)|(\d\d?)分?(?:(\d\d?)秒)?)?")
_HALF_OF_DAY = re.compile(r"(?:(上午|早上|凌晨)|下午|晚上|中午) ?(\d[\d:]*)")


def read_time(value: Any, *, order: str | None) -> datetime:
    """With no offset it is UTC."""
    text = _plain(value)
    try:
        time = _from_number(text) if re.fullmatch(r"\d+([.,]\d+)?", text) else _from_words(text, order)
        time.utcoffset()  # raises for an offset of a day or more
    except (ValueError, OverflowError, OSError):
        raise BadValue(NOT_A_DATE) from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def order_shown_by(column: Iterable[Any]) -> str | None:
    """The order that a column's own values prove, unless they disagree."""
    found = (_YEAR_LAST.search(_plain(value)) for value in column)
    orders = {_evident_order(match) for match in found if match} - {None}
    return orders.pop() if len(orders) == 1 else None


def _plain(value: Any) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(value)[: LONGEST_SPELLING + 1]).split()).lstrip("'")


def _evident_order(match: re.Match[str]) -> str | None:
    first, second = int(match[1]), int(match[3])
    if first <= 12 < second:
        return "month_first"
    # 24/03/05 could also begin with its year.
    return "day_first" if second <= 12 < first and len(match[4]) == 4 else None


def _from_number(text: str) -> datetime:
    number = float(text.replace(",", "."))
    digits = len(str(int(number)))
    if digits == 5:
        return SPREADSHEET_DAY_ZERO + timedelta(seconds=round(number * 86_400))
    if len(text) in (8, 14) and text.isdigit():
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    per_second = {9: 1, 10: 1, 13: 10**3, 16: 10**6, 19: 10**9}.get(digits)
    if per_second is None:
        raise ValueError
    return datetime.fromtimestamp(number / per_second, UTC)


def _from_words(text: str, order: str | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    if len(text) > LONGEST_SPELLING:
        raise ValueError
    text = _YEAR_LAST.sub(lambda match: _year_first(match, order), text, count=1)
    text = _YEAR_FIRST.sub(lambda match: _iso_day(*map(int, match.groups())), text, count=1)
    text = re.sub(r"\(?(星期|周|週)[一二三四五六日天]\)?|\([^()]*\)$", " ", text)
    text = _CHINESE_CLOCK.sub(lambda m: f"{m[1]}:{30 if m[2] else m[3] or 0:0>2}:{m[4] or 0:0>2}", text)
    text = _HALF_OF_DAY.sub(lambda match: f"{match[2]} {'AM' if match[1] else 'PM'}", text)
    text = re.sub(r"(?:UTC|GMT)(?=[+-])", "", text)  # dateutil reads UTC+8 as eight hours behind
    if not re.search(r"\d{4}-\d\d-\d\d|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", text):
        raise ValueError
    # dateutil fills in what is missing, which two different defaults bring to light.
    one, other = (parser.parse(text, default=datetime(n, n, n), tzinfos=_zone) for n in (1, 3))  # noqa: DTZ001
    if one != other:
        raise ValueError
    return one


def _year_first(match: re.Match[str], order: str | None) -> str:
    first, second, year = int(match[1]), int(match[3]), int(match[4])
    order = _evident_order(match) or order
    if order is None and (first != second or year < 100):
        raise BadValue(AMBIGUOUS)
    day, month = (first, second) if order == "day_first" else (second, first)
    return _iso_day(year if year >= 100 else year + (2000 if year < 69 else 1900), month, day)


def _iso_day(year: int, month: int, day: int) -> str:
    return f"{datetime(year, month, day, tzinfo=UTC).date()} "


def _zone(name: str | None, offset: int | None) -> timezone:
    if name and offset is None:
        raise BadValue("A time zone's abbreviation can mean several zones. Write its offset, such as +08:00.")
    return timezone(timedelta(seconds=offset or 0))
