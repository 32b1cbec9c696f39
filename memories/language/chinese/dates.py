"""Dates in Chinese text, resolved against the day on which the message was sent."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from memories.language.chinese.numerals import read_number


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    label: str


@dataclass(frozen=True)
class DateMention:
    """`text[start:end]` means `period`. `rest` is the part of the day that its words also gave: 昨晚 leaves 晚上."""

    start: int
    end: int
    period: Period
    rest: str = ""


DAYS = {
    "大前天": -3,
    "前天": -2,
    "昨天": -1,
    "昨日": -1,
    "昨儿": -1,
    "昨晚": -1,
    "今天": 0,
    "今日": 0,
    "今儿": 0,
    "今晚": 0,
}
DAYS |= {"今早": 0, "明天": 1, "明日": 1, "明儿": 1, "明早": 1, "明晚": 1, "后天": 2, "大后天": 3}
HOLIDAYS = {"元旦": (1, 1, 1), "五一": (5, 1, 5), "国庆": (10, 1, 7), "圣诞": (12, 25, 25)}
PARTS_OF_DAY = {"晚": "晚上", "早": "早上"}
YEARS = {"前年": -2, "去年": -1, "今年": 0, "明年": 1, "后年": 2}
STEPS = {"上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2}
NUMBER = "[0-9〇零一二两三四五六七八九十]"
STEP = "(?<![晚早马线一])(?P<step>上上|下下|[上下这本])个?"
YEAR = f"(?:(?P<year>{NUMBER}{{4}})年|(?P<near>{'|'.join(YEARS)}))"
WEEK = "(?:周|星期|礼拜)"
WEEKDAY = "(?P<weekday>[一二三四五六日天末1-7])(?![次个起直点]|[0-9])"
DAY = f"(?P<day>{NUMBER}{{1,3}})"


def _day(day: date) -> Period:
    return Period(day, day, day.isoformat())


def _month(year: int, month: int) -> Period:
    first = date(year + (month - 1) // 12, (month - 1) % 12 + 1, 1)
    return Period(first, first.replace(day=calendar.monthrange(first.year, first.month)[1]), f"{first:%Y-%m}")


def _year(year: int) -> Period:
    return Period(date(year, 1, 1), date(year, 12, 31), f"{year}年")


def _number(match: re.Match[str], group: str) -> int:
    return read_number(match[group] or "") or 0


def _stated_year(match: re.Match[str], today: date) -> int:
    return today.year + YEARS[match["near"]] if match["near"] else _number(match, "year")


def _iso(match: re.Match[str], today: date, past: bool) -> Period:
    return _day(date(_number(match, "year"), _number(match, "month"), _number(match, "day")))


def _calendar(match: re.Match[str], today: date, past: bool) -> Period:
    month = _number(match, "month")

    def within(year: int) -> Period:
        first = date(year, month, _number(match, "day") or 1)
        return _day(first) if match["day"] else _month(year, month)

    if year := _stated_year(match, today):
        return within(year)
    period = within(today.year)
    if past:
        return within(today.year - 1) if period.first > today else period
    return within(today.year + 1) if period.last < today else period


def _near_month(match: re.Match[str], today: date, past: bool) -> Period:
    month = _month(today.year, today.month + STEPS[match["step"]])
    return _day(month.first.replace(day=_number(match, "day"))) if match["day"] else month


def _week(match: re.Match[str], today: date, past: bool) -> Period:
    monday = today + timedelta(days=-today.weekday(), weeks=STEPS.get(match["step"], 0))
    weekday = match["weekday"]
    if not weekday:
        return Period(monday, monday + timedelta(days=6), f"{monday}那周")
    first = monday + timedelta(days=(read_number(weekday) or (6 if weekday == "末" else 7)) - 1)
    length = timedelta(days=weekday == "末")
    if not match["step"] and (first > today if past else first + length < today):
        first += timedelta(weeks=-1 if past else 1)
    return Period(first, first + length, f"{first}那个周末") if length else _day(first)


def _distance(match: re.Match[str], today: date, past: bool) -> Period:
    count = _number(match, "count") * (-1 if match["side"] == "前" else 1)
    if match["unit"] == "年":
        return _year(today.year + count)
    if match["unit"] == "月":
        return _month(today.year, today.month + count)
    return _day(today + timedelta(days=count * (1 if match["unit"] == "天" else 7)))


def _named_day(match: re.Match[str], today: date, past: bool) -> Period:
    return _day(today + timedelta(days=DAYS[match[0]]))


def _holiday(match: re.Match[str], today: date, past: bool) -> Period:
    month, first, last = HOLIDAYS[match["holiday"]]
    shift = -(date(today.year, month, first) > today) if past else date(today.year, month, last) < today
    year = _stated_year(match, today) or today.year + shift
    return Period(date(year, month, first), date(year, month, last), f"{year}年{match['holiday']}")


def _whole_year(match: re.Match[str], today: date, past: bool) -> Period:
    return _year(_stated_year(match, today))


# The more specific forms come first: a stretch of text belongs to the first form that matches it.
FORMS: list[tuple[re.Pattern[str], Callable[[re.Match[str], date, bool], Period]]] = [
    (re.compile(r"(?<!\d)(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)"), _iso),
    (re.compile(f"{YEAR}?(?<!{NUMBER})(?P<month>{NUMBER}{{1,2}})月份?(?:{DAY}[日号])?"), _calendar),
    (re.compile(f"{STEP}月(?:{DAY}[日号])?"), _near_month),
    (re.compile(f"{STEP}{WEEK}(?:{WEEKDAY})?"), _week),
    (re.compile(f"(?<![每个])(?<!{NUMBER})(?P<step>){WEEK}{WEEKDAY}"), _week),
    (re.compile(f"(?P<count>{NUMBER}{{1,3}})个?(?P<unit>天|{WEEK}|月|年)[以之]?(?P<side>[前后])"), _distance),
    (re.compile(f"(?<![之以然最如说目])(?:{'|'.join(DAYS)})"), _named_day),
    (
        re.compile(
            f"{YEAR}?(?<![叫王李张刘陈周期])(?<!{NUMBER})(?P<holiday>{'|'.join(HOLIDAYS)})(?:节|假期)?(?![路街广树般直定起])"
        ),
        _holiday,
    ),
    (re.compile(YEAR), _whole_year),
]


def find_dates(text: str, *, today: date, past: bool = False) -> list[DateMention]:
    """Every date in `text`, in order. `past` says which way 周五 and 3月5日 lean."""
    found: list[DateMention] = []
    taken: set[int] = set()
    for form, resolve in FORMS:
        for match in form.finditer(text):
            if taken.intersection(range(*match.span())):
                continue
            taken.update(range(*match.span()))
            try:
                period = resolve(match, today, past)
            except (ValueError, OverflowError):
                continue  # 2月30日 is no date
            found.append(DateMention(*match.span(), period, PARTS_OF_DAY.get(match[0][-1], "")))
    return sorted(found, key=lambda mention: mention.start)
