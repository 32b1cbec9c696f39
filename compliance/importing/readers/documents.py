"""JSON as it comes: one value to a line, one pretty-printed document, or several in a row."""

import json
import math
import re
from typing import Any

from compliance.importing.readers.shapes import MOST_BROKEN_LINES, Problem, Unreadable, require_few_rows

DEEPEST_NESTING = 32
_TOO_DEEP = f"The JSON is nested more than {DEEPEST_NESTING} levels deep."
_NEXT_VALUE = re.compile(r"[^\s,\x1e\x1a\0]")
_WHOLE_LINE = re.compile(r"^\{.*\}[ \t]*$", re.MULTILINE)


def _finite(text: str) -> float | None:
    """pandas writes NaN for an empty cell."""
    return number if math.isfinite(number := float(text)) else None


_DECODER = json.JSONDecoder(parse_constant=_finite, parse_float=_finite, strict=False)


def read_values(text: str) -> tuple[list[tuple[int, Any]], list[Problem]]:
    """Each value with the line on which it begins. In JSON Lines a broken line spoils only itself."""
    values: list[tuple[int, Any]] = []
    problems: list[Problem] = []
    line, counted, end = 1, 0, 0
    is_lines = not text.lstrip().startswith(("[\n", "{\n")) and bool(_WHOLE_LINE.search(text))
    while found := _NEXT_VALUE.search(text, end):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = _value_at(text, start)
            values.append((line, value))
        except json.JSONDecodeError as error:
            if not is_lines or len(problems) >= MOST_BROKEN_LINES:
                raise Unreadable(f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}).") from None
            problems.append(Problem(line, "", f"This is not valid JSON ({error.msg})."))
            end = text.find("\n", start) + 1 or len(text)
        require_few_rows(len(values))
    return values, problems


def json_in_cell(text: str) -> Any:
    """The list or object that a cell spells out, or else its text."""
    if not text.startswith(("[", "{")):
        return text
    try:
        value, end = _value_at(text, 0)
    except json.JSONDecodeError:
        return text
    return value if end == len(text) else text


def _value_at(text: str, start: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise Unreadable(_TOO_DEEP) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise Unreadable("The JSON holds a number that is too long.") from None
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(DEEPEST_NESTING):
        if not level:
            break
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level = [member for group in members for member in group if isinstance(member, dict | list)]
    if level:
        raise Unreadable(_TOO_DEEP)
    return value, end
