"""A JSON body has the types that the schema states. DRF alone would read 0 as false, "5" as 5, and 7 as a UUID."""

from typing import Any

from rest_framework import serializers

from tenants.errors import Invalid

_TYPES: dict[type, tuple[tuple[type, ...], str]] = {
    serializers.BooleanField: ((bool,), "true or false"),
    serializers.IntegerField: ((int, float), "a whole number"),
    serializers.FloatField: ((int, float), "a number"),
    serializers.CharField: ((str,), "a string"),
    serializers.UUIDField: ((str,), "a string"),
}


def require_json_types(field: Any, value: Any, path: str = "") -> None:
    """For a body that the serializer has accepted, so its lists are short and its names are known."""
    if isinstance(value, dict) and isinstance(field, serializers.Serializer):
        for name in value.keys() & field.fields.keys():
            require_json_types(field.fields[name], value[name], f"{path}.{name}".removeprefix("."))
    elif isinstance(value, list) and isinstance(field, serializers.ListField | serializers.ListSerializer):
        for number, item in enumerate(value):
            require_json_types(field.child, item, f"{path}[{number}]")
    elif value is not None:
        for kind, (types, wanted) in _TYPES.items():
            if type(value) not in types and isinstance(field, kind):
                raise Invalid(f"Must be {wanted}.", field=path)
