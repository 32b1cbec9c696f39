"""From what a cell holds to what its field takes. What is left as it was, the API's own rules judge."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from compliance.importing.readers.documents import json_in_cell
from compliance.importing.readers.shapes import BadValue

_TRUTH = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "是", "真", "对", "wahr", "vrai"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0", "0.0", "否", "假", "不是", "falsch", "faux"], False
)
_WORDS = {
    "事实": "fact",
    "偏好": "preference",
    "指令": "instruction",
    "事件": "event",
    "笔记": "note",
    "摘要": "summary",
    "用户": "user",
    "human": "user",
    "助手": "assistant",
    "ai": "assistant",
    "系统": "system",
    "工具": "tool",
    "推断": "inferred",
}


def is_empty(value: Any) -> bool:
    return value is None or value in ([], {}) or (isinstance(value, str) and not value.strip())


def _folded(value: Any) -> str:
    return unicodedata.normalize("NFKC", str(value)).strip().casefold()


def _truth(value: Any) -> bool:
    if (truth := _TRUTH.get(_folded(value))) is None:
        raise BadValue("Must be true or false.")
    return truth


def _fraction(value: Any) -> float:
    text = _folded(value).replace(",", ".")
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise BadValue("Must be a number from 0 to 1, or a percentage.") from None


def _word(value: Any) -> str:
    return _WORDS.get(_folded(value), _folded(value))


def _identifier(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"\d[.,]\d+E\+\d\d", value):
        raise BadValue("A spreadsheet has rounded this id. Format its column as text, and save again.")
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _structure(value: Any) -> Any:
    return json_in_cell(value.strip()) if isinstance(value, str) else value


def _tags(value: Any) -> Any:
    if not isinstance(value := _structure(value), str):
        return value
    if value.startswith("[") and value.endswith("]"):  # a list as Python prints it
        value = re.sub("['\"]", "", value[1:-1])
    return [tag.strip() for tag in re.split("[,;|，；、]", value) if tag.strip()]


READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["shared", "negated", "multi", "safety", "pinned"], _truth),
    **dict.fromkeys(["confidence", "importance"], _fraction),
    **dict.fromkeys(["kind", "source", "scope", "status", "role"], _word),
    **dict.fromkeys(["user_id", "session_id", "agent_id", "run_id", "external_id"], _identifier),
    **dict.fromkeys(["metadata", "tool_calls"], _structure),
    "tags": _tags,
}
