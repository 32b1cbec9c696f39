"""Whether a store item's value matches a filter, in the notation of LangGraph's stores."""

import operator
from collections.abc import Iterator
from typing import Any

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
OPERATORS = ("$eq", "$ne", *_ORDERINGS)


def unknown_operators(wanted: dict[str, Any]) -> Iterator[str]:
    pending = list(wanted.values())
    while pending:
        part = pending.pop()
        if _is_comparison(part):
            yield from (name for name in part if name not in OPERATORS)
        elif isinstance(part, dict | list):
            pending += part.values() if isinstance(part, dict) else part


def matches(value: Any, wanted: dict[str, Any]) -> bool:
    """A field that is missing counts as null."""
    return isinstance(value, dict) and all(_fits(value.get(name), part) for name, part in wanted.items())


def _is_comparison(part: Any) -> bool:
    return isinstance(part, dict) and any(name.startswith("$") for name in part)


def _fits(value: Any, part: Any) -> bool:
    if _is_comparison(part):
        return all(_compares(value, name, operand) for name, operand in part.items())
    if isinstance(part, dict):
        return matches(value, part)
    if isinstance(part, list):
        return isinstance(value, list) and len(value) == len(part) and all(map(_fits, value, part))
    return bool(value == part)


def _compares(value: Any, name: str, operand: Any) -> bool:
    if name not in _ORDERINGS:
        return bool(value == operand) == (name == "$eq")
    try:
        return bool(_ORDERINGS[name](_number(value), _number(operand)))
    except (TypeError, ValueError):
        return isinstance(value, str) and isinstance(operand, str) and _ORDERINGS[name](value, operand)


def _number(value: Any) -> float:
    return value if isinstance(value, int) else float(value)  # A float would round a large integer.
