"""What the wordings of one value share. Little is folded: a change taken for a rewording serves a stale fact."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

from memories.language.chinese.vocabulary import canonical

LONGEST_REWORDED = 80

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_UNITS = {spelling: unit for unit, spellings in _LISTS["units"].items() for spelling in (unit, *spellings)}
_HAN = "[\u4e00-\u9fff]"
_SPACE_BESIDE_HAN = re.compile(f"(?<={_HAN}) | (?={_HAN})")
_SPACE_IN_MODEL = re.compile(r"(?<=[a-z]) (?=[a-z\d])|(?<=\d) (?=[a-z])")
_MODEL_PARTICLE = re.compile(rf"(?<={_HAN}{_HAN})的(?=\w\w)|(?<=[a-z\d])系列$")
_QUANTITY = re.compile(r"(-?\d+(?:[.,]\d+)*) ?(\D+)")
_DAY_OF_MONTH = re.compile(r"(月\d\d?)号$")
_AGE = re.compile(r"(\d+) ?(?:周?岁|years?(?: old)?)")
_PLACE = re.compile(
    rf"(?P<province>(?:{'|'.join(_LISTS['provinces'])})省?)?(?P<town>{_HAN}{{2,4}}?)市?(?P<district>(?<=市){_HAN}{{2,3}}区)?"
)
_IMPLIED_MAKER = re.compile(
    "|".join(
        rf"(?:{'|'.join(names.split())})(?:的|'s)? ?(?=(?:{'|'.join(lines)})(?![a-z]))"
        for names, lines in _LISTS["makers"].items()
    )
)
_LINE = re.compile(rf"(?:{'|'.join(line for lines in _LISTS['makers'].values() for line in lines)})(?![a-z])")


def gist(value: str, *, key: str) -> str:
    """The same for 华为 Mate 60 and 华为的Mate60手机. It takes a normal value and key, and is only for comparing."""
    if len(value) > LONGEST_REWORDED:
        return value
    text = _DAY_OF_MONTH.sub(r"\1日", _SPACE_BESIDE_HAN.sub("", value))
    if key == "age" and (age := _AGE.fullmatch(text)):
        return age[1]
    if (quantity := _QUANTITY.fullmatch(text)) and quantity[2] in _UNITS:
        return f"{quantity[1]} {_UNITS[quantity[2]]}"
    if key in _LISTS["place_keys"]:
        return _place(text)
    if key in _LISTS["employer_keys"]:
        return _without_ending(text, _LISTS["legal_forms"])
    return _thing(text, key)


def _place(text: str) -> str:
    """A province is implied only by a known city: 山东大学 is not 山西大学."""
    if text.removesuffix("省") in _LISTS["provinces"]:
        return text if text[:2] in _LISTS["ambiguous_places"] else text.removesuffix("省")
    found = _PLACE.fullmatch(text)
    if not found or found["town"] in _LISTS["ambiguous_places"]:
        return text
    province = "" if canonical("city", found["town"]) else (found["province"] or "").removesuffix("省")
    return province + found["town"] + (found["district"] or "")


def _thing(text: str, key: str) -> str:
    categories = _LISTS["categories"].get(key)
    text = _without_ending(text, categories or [key.replace("_", " ")])
    maker = _IMPLIED_MAKER.match(text)
    if key.isascii() and not (categories or _LINE.match(text, maker.end() if maker else 0)):
        return text
    text = _MODEL_PARTICLE.sub("", text[maker.end() :] if maker else text)
    return _SPACE_IN_MODEL.sub("", text)


def _without_ending(text: str, endings: Iterable[str]) -> str:
    for ending in endings:
        if text.endswith(ending):
            rest = text.removesuffix(ending)
            is_own_word = not (ending.isascii() and rest[-1:].isascii()) or rest.endswith(" ")
            rest = rest.rstrip(" ,")
            return rest if is_own_word and len(rest) > 1 else text
    return text
