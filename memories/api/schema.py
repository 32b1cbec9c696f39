from typing import TYPE_CHECKING, Any, cast

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

from memories.api.fields import IDENTIFIER_AS_TEXT, StrictSerializer
from memories.api.problems import ProblemSerializer

if TYPE_CHECKING:
    from memories.api.base import ApiView

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key", str, OpenApiParameter.HEADER, description="A repeat with the same key writes nothing new."
)


class ProblemAwareSchema(AutoSchema):
    """Documents once what holds for every route: its query, its problem documents and its idempotency key."""

    def get_override_parameters(self) -> list[Any]:
        parameters = list(super().get_override_parameters())
        if self.method == "GET":
            query = cast("ApiView", self.view).query_serializer
            # drf-spectacular fails on a serializer with no fields.
            parameters += [query] if query().fields else []
        elif self.method == "POST" and getattr(self.view, "writes", True):
            parameters.append(IDEMPOTENCY_KEY)
        return parameters

    def _get_parameters(self) -> list[Any]:
        parameters = super()._get_parameters()
        # An address carries only text, in which 42 would match both of an identifier's forms, and so not "one of" them.
        for schema in (parameter["schema"] for parameter in parameters):
            if IDENTIFIER_AS_TEXT in schema.get("oneOf", ()):
                del schema["oneOf"]
                schema.update(IDENTIFIER_AS_TEXT)
        return parameters

    def _map_basic_serializer(self, serializer: Any, direction: Any) -> Any:
        schema = super()._map_basic_serializer(serializer, direction)
        # A subclass with its own way in may let unknown fields pass.
        if type(serializer).to_internal_value is StrictSerializer.to_internal_value:
            schema["additionalProperties"] = False
        return schema

    def _map_serializer_field(self, field: Any, direction: Any, bypass_extensions: bool = False) -> Any:
        schema = super()._map_serializer_field(field, direction, bypass_extensions)
        # "One of anything and null" forbids null, which is both.
        if schema and {} in schema.get("oneOf", ()):
            del schema["oneOf"]
        return schema

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        problem = self._get_response_for_code(ProblemSerializer, "400", ["application/problem+json"])
        return {
            **super()._get_response_bodies(direction),
            "4XX": {**problem, "description": "The request is refused. A 429 has `Retry-After`."},
            "503": {**problem, "description": "The database is busy or out of reach. See `Retry-After`."},
        }


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = "memories.api.authentication.KeyAuthentication"
    name = "ApiKey"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
