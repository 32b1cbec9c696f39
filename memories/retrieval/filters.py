"""Turns a search's `filters` into SQL conditions on memories and on messages.

A message has no kind, entity, key, tags or confidence, so a filter on one of those leaves messages out. Its `stated_at`
is when it was sent, its `agent_id` is its session's, and its `source` follows from its role.
"""

import json
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.db.models import Case, Expression, F, Func, JSONField, Q, TextField, Value, When
from django.db.models.functions import Cast, Coalesce
from django.db.models.lookups import Exact, GreaterThan, GreaterThanOrEqual, In, LessThan, LessThanOrEqual

from memories.language.cleaning import clean_json, clean_text
from memories.models import Kind, Role
from tenants.errors import Invalid
from tenants.rights import Source

METADATA = "metadata."
MOST_FILTERS = 32
MOST_VALUES = 500
ORDERINGS = {"gt": GreaterThan, "gte": GreaterThanOrEqual, "lt": LessThan, "lte": LessThanOrEqual}
OPERATORS = ("eq", "ne", "in", *ORDERINGS)


@dataclass(frozen=True)
class Conditions:
    memories: Q
    messages: Q | None
    """None if no message can match."""


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError("This must be a string.")
    return clean_text(str(value))


def _number(value: Any) -> float:
    with suppress(OverflowError):
        if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
            return value
    raise ValueError("This must be a number.")


def _time(value: Any) -> datetime:
    try:
        time = datetime.fromisoformat(value)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("This must be an ISO 8601 time, such as 2026-03-02T10:00:00Z.") from None


def _one_of(choices: list[str]) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"This must be one of: {', '.join(choices)}.")
        return value

    return read


@dataclass(frozen=True)
class _Field:
    read: Callable[[Any], Any]
    of_memory: Expression | F
    of_message: Expression | F | None = None
    ordered: bool = False


_SOURCE_OF_ROLE = Case(
    When(role=Role.USER, then=Value(Source.USER.value)),
    When(role=Role.TOOL, then=Value(Source.TOOL.value)),
    default=Value(Source.INFERRED.value),
)
_FIELDS = {
    "kind": _Field(_one_of(Kind.values), F("kind")),
    "source": _Field(_one_of(Source.values), F("source"), _SOURCE_OF_ROLE),
    "entity": _Field(_text, F("entity")),
    "key": _Field(_text, F("key")),
    "session_id": _Field(_text, Coalesce("session__external_id", Value("")), F("session__external_id")),
    "agent_id": _Field(_text, F("agent_id"), F("session__agent_id")),
    "run_id": _Field(_text, F("run_id"), F("run_id")),
    "confidence": _Field(_number, F("confidence"), ordered=True),
    "stated_at": _Field(_time, F("stated_at"), F("created_at"), ordered=True),
}
FIELD_NAMES = (*_FIELDS, "tags", f"{METADATA}NAME")


def parse_filters(filters: Mapping[str, Any]) -> Conditions | None:
    """None if there is nothing to filter by. Raises Invalid, naming the field or operator."""
    if len(filters) > MOST_FILTERS:
        raise Invalid(f"A search takes at most {MOST_FILTERS} filters.", field="filters")
    parts = [part for name, test in filters.items() for part in _parse_filter(clean_text(name), test)]
    if not parts:
        return None
    on_messages = [part.messages for part in parts if part.messages is not None]
    return Conditions(
        Q(*(part.memories for part in parts)), Q(*on_messages) if len(on_messages) == len(parts) else None
    )


def _parse_filter(name: str, test: Any) -> list[Conditions]:
    field = f"filters.{name}"
    if name not in FIELD_NAMES and not (name.startswith(METADATA) and name != METADATA):
        raise Invalid(f"There is no filter '{name}'. Use one of: {', '.join(FIELD_NAMES)}.", field=field)
    if test == {}:
        raise Invalid(f"Give a value, or one of the operators: {', '.join(OPERATORS)}.", field=field)
    parts = []
    for operator, value in (test if isinstance(test, dict) else {"eq": test}).items():
        if operator not in OPERATORS:
            detail = f"There is no operator '{clean_text(operator)}'. Use one of: {', '.join(OPERATORS)}."
            raise Invalid(detail, field=field)
        try:
            parts.append(_conditions(name, operator, value))
        except ValueError as error:
            raise Invalid(str(error), field=field) from None
    return parts


def _conditions(name: str, operator: str, value: Any) -> Conditions:
    if operator == "in" and not (isinstance(value, list) and 0 < len(value) <= MOST_VALUES):
        raise ValueError(f"The operator 'in' takes a list of 1 to {MOST_VALUES} values.")
    if name.startswith(METADATA):
        condition = _on_metadata(name.removeprefix(METADATA), operator, value)
        return Conditions(condition, condition)
    field = _FIELDS.get(name)
    if operator in ORDERINGS and not (field and field.ordered):
        raise ValueError(f"The operator '{operator}' does not apply to '{name}'. Use eq, ne or in.")
    if field is None:
        return Conditions(_on_tags(operator, value), None)
    if operator != "in" and isinstance(value, list):
        raise ValueError('To match any of several values, write {"in": [...]}.')
    value = [field.read(item) for item in value] if operator == "in" else field.read(value)
    on_messages = _compare(field.of_message, operator, value) if field.of_message else None
    return Conditions(_compare(field.of_memory, operator, value), on_messages)


def _compare(column: Expression | F, operator: str, value: Any) -> Q:
    if operator == "ne":
        return ~Q(Exact(column, value))
    return Q({"eq": Exact, "in": In, **ORDERINGS}[operator](column, value))


def _on_tags(operator: str, value: Any) -> Q:
    """`eq` has all of these tags, `in` any, and `ne` none."""
    tags = [_text(tag) for tag in (value if isinstance(value, list) else [value])]
    if not tags:
        raise ValueError("Name at least one tag.")
    if operator == "eq":
        return Q(tags__contains=tags)
    return Q(tags__overlap=tags) if operator == "in" else ~Q(tags__overlap=tags)


def _on_metadata(name: str, operator: str, value: Any) -> Q:
    """A dotted name is a key as it stands, or else a path. What is absent counts as null."""
    stored = Coalesce(_extract(name), _extract(*name.split(".", 15)), _json(None))
    if operator == "in":
        return _compare(stored, operator, [_json(item) for item in value])
    condition = _compare(stored, operator, _json(value))
    if operator not in ORDERINGS:
        return condition
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(f"The operator '{operator}' takes a number or a string.")
    # jsonb orders values of different types too: any boolean is greater than any number.
    stored_type = Func(stored, function="jsonb_typeof", output_field=TextField())
    return condition & Q(Exact(stored_type, "string" if isinstance(value, str) else "number"))


def _extract(*path: str) -> Func:
    return Func("metadata", *map(Value, path), function="jsonb_extract_path", output_field=JSONField())


def _json(value: Any) -> Cast:
    return Cast(Value(json.dumps(clean_json(value))), JSONField())
