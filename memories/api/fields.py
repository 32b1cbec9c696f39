"""The input types that every route shares."""

import math
import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from memories.api.problems import MOST_ERRORS
from memories.language.cleaning import clean_text
from tenants.models import IDENTIFIER_LENGTH

EARLIEST_YEAR, LATEST_YEAR = 1900, 2999
WIDEST_OFFSET = timedelta(hours=15, minutes=59)  # PostgreSQL's
LONGEST_LIST = 500  # where a field names no limit of its own
IDENTIFIER_AS_TEXT = {"type": "string", "minLength": 1, "maxLength": IDENTIFIER_LENGTH}


class StrictSerializer(serializers.Serializer[Any]):
    """A misspelled field is an error: ignoring it could turn a narrow request into a wide one."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in self.fields]):
            known = ", ".join(self.fields) or "none"
            raise serializers.ValidationError(
                {name: [f"Unknown field. Known: {known}."] for name in unknown[:MOST_ERRORS]}
            )
        for name, value in data.items() if isinstance(data, Mapping) else ():
            _refuse_long_list(name, self.fields[name], value)
        return super().to_internal_value(data)


def _refuse_long_list(name: str, field: Any, value: Any) -> None:
    """DRF would check millions of items before it counted them."""
    if isinstance(field, serializers.ListField) and isinstance(value, list):
        if len(value) > (most := field.max_length or LONGEST_LIST):
            raise serializers.ValidationError({name: [f"Ensure this field has no more than {most} elements."]})
        for item in value:
            _refuse_long_list(name, field.child, item)


@extend_schema_field({"oneOf": [IDENTIFIER_AS_TEXT, {"type": "integer"}]})
class IdentifierField(serializers.Field[str, Any, str, Any]):
    """A caller's own name for something. It is compared exactly, so it is refused rather than cleaned or trimmed."""

    def to_internal_value(self, data: Any) -> str:
        if isinstance(data, bool) or not isinstance(data, str | int):
            raise serializers.ValidationError("Must be a string or a whole number.")
        text = str(data)
        if not 0 < len(text) <= IDENTIFIER_LENGTH:
            raise serializers.ValidationError(f"Must be 1 to {IDENTIFIER_LENGTH} characters long.")
        if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
            raise serializers.ValidationError("Must not hold control characters or unpaired surrogates.")
        return text

    def to_representation(self, value: str) -> str:
        return value


class TextField(serializers.CharField):
    """Text as people and models write it: NUL and unpaired surrogates are cleaned, not refused."""

    def to_internal_value(self, data: Any) -> str:
        text = super().to_internal_value(clean_text(data) if isinstance(data, str) else data)
        if not text and not self.allow_blank:
            self.fail("blank")
        return text


@extend_schema_field(OpenApiTypes.DATETIME)
class TimeField(serializers.Field[datetime, Any, str, Any]):
    """An ISO 8601 time that keeps its offset, which tells the speaker's zone. With no offset it is UTC."""

    def to_internal_value(self, data: Any) -> datetime:
        try:
            time = datetime.fromisoformat(data.upper())
        except (AttributeError, ValueError):
            raise serializers.ValidationError("Must be an ISO 8601 time, such as 2026-03-02T10:00:00Z.") from None
        if not EARLIEST_YEAR <= time.year <= LATEST_YEAR:
            raise serializers.ValidationError(f"The year must be between {EARLIEST_YEAR} and {LATEST_YEAR}.")
        offset = time.utcoffset() or timedelta()
        if abs(offset) > WIDEST_OFFSET or offset.microseconds:
            raise serializers.ValidationError("The offset must be whole seconds, between -15:59 and +15:59.")
        return time if time.tzinfo else time.replace(tzinfo=UTC)

    def to_representation(self, value: datetime) -> str:
        return value.isoformat()


class FractionField(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=1, **options)

    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if isinstance(data, bool) or math.isnan(number):
            self.fail("invalid")
        return number


@extend_schema_field(OpenApiTypes.ANY)
class AnyJsonField(serializers.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> Any:
        return data

    def to_representation(self, value: Any) -> Any:
        return value


@extend_schema_field(OpenApiTypes.OBJECT)
class JsonObjectField(AnyJsonField):
    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, dict):
            raise serializers.ValidationError("Must be a JSON object.")
        return data
