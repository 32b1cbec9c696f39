"""Translates mem0's ways of saying which memories it means into one user and a search's `filters`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from memories.api.fields import IdentifierField
from memories.language.cleaning import clean_text
from memories.models import Kind, MemoryRecord
from memories.retrieval.filters import METADATA, parse_filters
from memories.retrieval.records import visible_memories
from tenants.actors import Actor
from tenants.errors import Invalid
from tenants.services.owners import find_user

ANY = "*"
# Options that stand beside `filters`, and mean what they would inside it.
_SHORTHANDS = ("user_id", "agent_id", "run_id", "categories", "metadata")
_SUPPORTED = "AND, user_id, agent_id, run_id, categories, metadata and created_at"

Test = tuple[str, str, Any]  # a search's field, operator and value


@dataclass(frozen=True)
class Selection:
    user_id: str
    filters: dict[str, dict[str, Any]]

    def records(self, actor: Actor) -> QuerySet[MemoryRecord]:
        """The user's own, in any status."""
        conditions = parse_filters(self.filters)
        user = find_user(actor=actor, user_id=self.user_id)
        records = visible_memories(actor).exclude(kind=Kind.ITEM)
        records = records.filter(user=user) if user else records.none()
        return records.filter(conditions.memories) if conditions else records


def read_selection(options: dict[str, Any]) -> Selection:
    clauses = [options.get("filters", {}), {name: options[name] for name in _SHORTHANDS if name in options}]
    for name, operator in (("start_date", "gte"), ("end_date", "lte")):
        if name in options:
            clauses.append({"created_at": {operator: options[name].isoformat()}})
    filters: dict[str, dict[str, Any]] = {}
    for name, operator, value in _all_of(clauses):
        if filters.setdefault(name, {}).setdefault(operator, value) != value:
            raise Invalid(f"Two values for '{clean_text(name)}' are not supported.", field="filters")
    return Selection(_one_user(filters.pop("user_id", {})), filters)


def identifier(value: Any, field: str) -> str:
    try:
        return IdentifierField().to_internal_value(value)
    except serializers.ValidationError as error:
        raise serializers.ValidationError({field: error.detail}) from None


def end_of_day(value: Any) -> Any:
    """A bare date that ends a range includes its whole day. Anything else stays as it is."""
    with suppress(TypeError, ValueError):
        return f"{date.fromisoformat(value)}T23:59:59.999999"
    return value


def _one_user(test: dict[str, Any]) -> str:
    if test.keys() != {"eq"} or test["eq"] == ANY:
        raise Invalid("Name exactly one user. An absent or wildcard user is not supported.", field="user_id")
    return identifier(test["eq"], "user_id")


def _all_of(clauses: Any) -> Iterator[Test]:
    if not isinstance(clauses, list) or not all(isinstance(clause, dict) for clause in clauses):
        raise Invalid("AND takes a list of objects.", field="filters")
    for clause in clauses:
        for name, test in clause.items():
            yield from _tests(name, test)


def _tests(name: str, test: Any) -> Iterator[Test]:
    if name == "AND" or (name == "OR" and isinstance(test, list) and len(test) == 1):
        yield from _all_of(test)
    elif name in ("agent_id", "run_id") and test == ANY:
        yield name, "ne", ""
    elif name in ("user_id", "agent_id", "run_id"):
        yield from _operators(name, test)
    elif name == "created_at":
        for field, operator, value in _operators("stated_at", test):
            yield field, operator, end_of_day(value) if operator in ("lte", "gt") else value
    elif name == "categories":
        yield from (_category(operator, value) for _, operator, value in _operators(name, test))
    elif name == "metadata":
        yield from _metadata(test)
    else:
        raise Invalid(f"The filter '{clean_text(name)}' is not supported. Supported: {_SUPPORTED}.", field="filters")


def _operators(name: str, test: Any) -> list[Test]:
    if test == {}:
        raise Invalid(f"Give '{clean_text(name)}' a value or an operator.", field="filters")
    if isinstance(test, dict):
        return [(name, operator, value) for operator, value in test.items()]
    return [(name, "in" if isinstance(test, list) else "eq", test)]


def _metadata(tests: Any) -> Iterator[Test]:
    if not isinstance(tests, dict):
        raise Invalid("The filter 'metadata' takes an object.", field="filters")
    for key, test in tests.items():
        if test == ANY:
            yield METADATA + key, "ne", None
        else:
            yield from _operators(METADATA + key, {"eq": test} if isinstance(test, list) else test)


def _category(operator: str, value: Any) -> Test:
    """A memory's categories are its kind and its tags."""
    if operator not in ("contains", "eq", "in"):
        raise Invalid("On 'categories', only the operators contains and in are supported.", field="filters")
    names = value if isinstance(value, list) else [value]
    are_kinds = {name in Kind.values for name in names}
    if len(are_kinds) > 1:
        raise Invalid(f"Name either tags or kinds ({', '.join(Kind.values)}) as categories.", field="filters")
    return "kind" if True in are_kinds else "tags", "in", names
