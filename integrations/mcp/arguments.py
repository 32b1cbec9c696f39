"""A tool's arguments are some of the fields of a REST serializer, which both describes and checks them."""

from typing import Any

from rest_framework import serializers

from integrations.mcp.tools import Tool
from memories.api.fields import AnyJsonField, JsonObjectField
from memories.language.cleaning import clean_text
from tenants.actors import Actor
from tenants.errors import Invalid, OwnerGone
from tenants.models import EndUser
from tenants.scope import tenant_scope

# The first that fits. Whatever is left is a string.
_TYPES: dict[type, str | list[str]] = {
    serializers.BooleanField: "boolean",
    serializers.IntegerField: "integer",
    serializers.FloatField: "number",
    serializers.ListField: "array",
    JsonObjectField: "object",
    AnyJsonField: ["string", "number", "boolean"],
}
_LIMITS = {"min_value": "minimum", "max_value": "maximum"}


def input_schema(tool: Tool, *, bound: bool) -> dict[str, Any]:
    fields = tool.serializer().fields
    properties = {name: _schema(fields[name]) | {"description": text} for name, text in tool.arguments.items()}
    required = [name for name in properties if (not bound if name == "user_id" else fields[name].required)]
    if bound and "user_id" in properties:
        properties["user_id"]["description"] = "Leave this out: the connection belongs to one user."
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def validated(tool: Tool, actor: Actor, arguments: dict[str, Any]) -> dict[str, Any]:
    if unknown := arguments.keys() - tool.arguments.keys():
        raise Invalid(f"Unknown argument. Known: {', '.join(tool.arguments)}.", field=clean_text(min(unknown)))
    # Models often send null for an argument that they mean to leave out.
    given = {name: value for name, value in arguments.items() if value is not None}
    if "user_id" in tool.arguments and "user_id" not in given:
        given["user_id"] = _own_user_id(actor)
    serializer = tool.serializer(data=given)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def _own_user_id(actor: Actor) -> str:
    if actor.bound_user_id is None:
        raise Invalid("Name the user. Only a key that is bound to one may leave it out.", field="user_id")
    with tenant_scope(actor.tenant_id):
        user_id = EndUser.objects.filter(id=actor.bound_user_id).values_list("external_id", flat=True).first()
    if user_id is None:
        raise OwnerGone("The owner has been erased.")
    return user_id


def _schema(field: Any) -> dict[str, Any]:
    schema: dict[str, Any] = {
        "type": next((name for kind, name in _TYPES.items() if isinstance(field, kind)), "string")
    }
    if isinstance(field, serializers.ListField):
        schema["items"] = _schema(field.child)
    if isinstance(field, serializers.ChoiceField):
        schema["enum"] = list(field.choices)
    if field.default is not serializers.empty:
        schema["default"] = field.default
    limits = {keyword: getattr(field, name, None) for name, keyword in _LIMITS.items()}
    return schema | {keyword: limit for keyword, limit in limits.items() if limit is not None}
