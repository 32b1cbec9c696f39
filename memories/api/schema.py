from typing import Any

from drf_spectacular.openapi import AutoSchema

from memories.api.base import IDEMPOTENCY_KEY
from memories.api.problems import ProblemSerializer


class ProblemAwareSchema(AutoSchema):
    """Documents once what holds for every route: its query, its problem documents and its idempotency key."""

    def get_override_parameters(self) -> list[Any]:
        parameters = list(super().get_override_parameters())
        if self.method == "GET":
            parameters.append(self.view.query_serializer)
        elif self.method == "POST" and getattr(self.view, "writes", True):
            parameters.append(IDEMPOTENCY_KEY)
        return parameters

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        problem = self._get_response_for_code(ProblemSerializer, "400", ["application/problem+json"])
        return {**super()._get_response_bodies(direction), "4XX": {**problem, "description": "The request is refused."}}
