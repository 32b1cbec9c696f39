"""What kind of value a text is, which tells apart the slots that a change could mean."""

import re

from memories.language.batch_cache import batch_cache
from memories.language.chinese.words import SIMPLIFIED

_COUNT = r"(?:\d[\d.,]*|[一二两三四五六七八九十百千]+)[十百千万kw]?(?:(?<=[百千万])[一二三四五六七八九][百千]?)?"
_TIME_PART = (
    r"\d{4}[-/]\d\d?(?:[-/]\d\d?)?|\d\d?[:：]\d\d|[每上下这本]*个?(?:周|星期|礼拜)[一二三四五六日天末]|[今明后][天早晚年]"
    rf"|[上下这本每]个?(?:月|周)|[月年][初中底]|[早晚]上|凌晨|[上中下]午|每[天晚]|{_COUNT}(?:点(?:半|{_COUNT}分?)?|月份?(?:{_COUNT}[日号])?)"
)
TIME = re.compile(rf"(?:(?:{_TIME_PART}) ?)++")  # Backtracking over 11点11点… would be exponential.
_QUANTITY = re.compile(
    rf"(?:约|大概|每[秒天月年人])?[¥$v]?(?P<count>{_COUNT}) ?多?(?P<unit>[a-z%]*[^\W\da-z]{{0,5}}\d{{0,2}})"
)
_UNITS = {
    "块": "元",
    "钱": "元",
    "斤": "公斤",
    "kg": "公斤",
    "层": "楼",
    "毫克": "mg",
    "天": "秒",
    "周": "秒",
    "个月": "秒",
    "年": "秒",
    "分钟": "秒",
    "小时": "秒",
    "s": "秒",
}
_SPELLED_UNITS = re.compile("|[块元个斤岁天年秒分楼层人次片粒米倍折台位]|公[斤里]|小时|毫克")


@batch_cache
def shape(value: str) -> str:
    """One of email, time, long number, number, code and word."""
    text = value.translate(SIMPLIFIED).casefold()
    if "@" in text:
        return "email"
    if TIME.match(text):
        return "time"
    if re.fullmatch(r"\+?\d[\d -]{7,}", text):
        return "long number"
    found = _QUANTITY.fullmatch(text)
    if found and (
        found["count"][0].isdigit()
        or _SPELLED_UNITS.fullmatch(found["unit"][:1] or "")
        or unit(text) in _UNITS.values()
    ):
        return "number"
    return "code" if re.search(r"\d", text) else "word"


def unit(value: str) -> str:
    """What a quantity measures: 斤 and 公斤 are one."""
    found = _QUANTITY.fullmatch(value.translate(SIMPLIFIED).casefold())
    said = (
        found["unit"].removesuffix("一个月").removesuffix("每月").removesuffix("左右").removesuffix("钱")
        if found
        else ""
    )
    return _UNITS.get(said, said)


def without_measures(value: str) -> str:
    return re.sub(rf"{_COUNT}|[都去改]", "", TIME.sub("", re.sub("^一(?=[周天])", "每", value)))


def could_replace(old: str, new: str) -> bool:
    shapes = {shape(old), shape(new)}
    if shapes == {"number"}:
        units = {unit(old), unit(new)} - {""}
        return (len(units) < 2 or "".join(units).isascii()) and (bool(unit(old)) or unit(new) not in ("楼", "岁", "号"))
    return len(shapes) == 1 or shapes in ({"code", "word"}, {"code", "number"})
