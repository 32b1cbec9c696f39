"""Turns a line of an archive into an unsaved row whose every field is valid. Its ids are still the source's."""

import math
from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.db import models

from compliance.archive.reading import parse_object
from memories.language.cleaning import clean_json
from tenants.errors import Invalid

RANGES = {"confidence": (0, 1), "importance": (0, 1), "utc_offset_minutes": (-1439, 1439)}
# Counters get room to go on counting.
HIGHEST_COUNT = 2**30

_JSON_TYPES: dict[type, tuple[type, ...]] = {
    models.BooleanField: (bool,),
    models.IntegerField: (int,),
    models.FloatField: (int, float),
    ArrayField: (list,),
}


def read_row(model: type[models.Model], line: bytes, *, tenant_id: UUID) -> Any:
    given = clean_json(parse_object(line))
    fields = {field.name: field for field in model._meta.fields if field.name != "tenant"}
    if given.keys() - fields.keys():
        raise Invalid("The row has a field that this version does not know.")
    values = {}
    for name, field in fields.items():
        if name in given:
            values[field.attname] = read_value(field, given[name], name)
        elif name in ("id", "user") or not (field.has_default() or field.blank or field.null):
            raise Invalid("This field is required.", field=name)
    return model(tenant_id=tenant_id, **values)


def read_value(field: Any, given: Any, name: str) -> Any:
    if given is None:
        if not field.null:
            raise Invalid("This field cannot be null.", field=name)
        return None
    if type(given) not in _json_types(field):
        raise Invalid("This value is of the wrong type.", field=name)
    if isinstance(field, ArrayField):
        return [read_value(field.base_field, item, name) for item in given]
    try:
        value = datetime.fromisoformat(given) if isinstance(field, models.DateTimeField) else field.to_python(given)
        field.run_validators(value)
    except (ValidationError, ValueError, OverflowError):
        # Django's own message would quote the value.
        raise Invalid("This value is malformed, too long or out of range.", field=name) from None
    if fault := _fault(field, value):
        raise Invalid(fault, field=name)
    return value


def _json_types(field: Any) -> tuple[type, ...]:
    if isinstance(field, models.JSONField):
        return (field.default,) if field.default in (dict, list) else (dict, list, str, int, float, bool)
    return next((types for kind, types in _JSON_TYPES.items() if isinstance(field, kind)), (str,))


def _fault(field: Any, value: Any) -> str | None:
    if field.choices and value not in dict(field.choices):
        return f"This must be one of: {', '.join(dict(field.choices))}."
    if isinstance(value, UUID) and value.version != 7:
        return "An id must be a version 7 UUID, as it was exported."
    if isinstance(value, datetime) and not (value.tzinfo and 1 < value.year < 9999):
        return "This time lacks its offset from UTC, or is out of range."
    if isinstance(field, models.IntegerField | models.FloatField):
        lowest, highest = RANGES.get(field.name, (-math.inf, HIGHEST_COUNT))
        if not lowest <= value <= highest:
            return "This number is out of range."
    return None
