"""What every route shares: the actor, strict input, cursors and idempotent writes."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from django.db.models import Model, QuerySet
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from memories.api.fields import StrictSerializer
from memories.api.json_types import require_json_types
from memories.api.parsing import refuse_large_body
from memories.services.idempotency import Receipt, once
from tenants.actors import Actor
from tenants.errors import Invalid

Row = TypeVar("Row", bound=Model)


class PageQuerySerializer(StrictSerializer):
    cursor = serializers.UUIDField(required=False, help_text="From the `next` link of the page before.")
    limit = serializers.IntegerField(default=100, min_value=1, max_value=500)


@cache
def page_of(item: type[serializers.Serializer[Any]]) -> serializers.Serializer[Any]:
    name = item.__name__.removesuffix("Serializer")
    fields: dict[str, Any] = {"results": item(many=True), "next": serializers.URLField(allow_null=True)}
    return inline_serializer(f"{name}Page", fields)


class ApiView(APIView):
    """Views validate and present. Services write, selectors read, and both ask the actor what is allowed."""

    query_serializer: type[StrictSerializer] = StrictSerializer  # for GET
    write_query_serializer: type[StrictSerializer] = StrictSerializer  # empty, unless the body is a file
    exact_types = True  # in a JSON body
    query: dict[str, Any]

    @property
    def actor(self) -> Actor:
        return cast(Actor, self.request.auth)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        refuse_large_body(request)
        for name, values in request.query_params.lists():
            if len(values) > 1:
                raise Invalid("Give this filter once.", field=name)
        reads = request.method in ("GET", "HEAD")
        if reads or request.query_params:
            serializer = self.query_serializer if reads else self.write_query_serializer
            self.query = _validated(serializer, request.query_params.dict())

    def body(self, serializer: type[StrictSerializer]) -> dict[str, Any]:
        # With no body at all DRF gives an empty form, whose missing booleans would read as false.
        data = {} if hasattr(self.request.data, "getlist") else self.request.data
        is_form = self.request.content_type.startswith("multipart/form-data")
        return _validated(serializer, data, exact_types=self.exact_types and not is_form)

    def once(self, write: Callable[[], Receipt]) -> dict[str, Any]:
        data = self.request.data
        asked = {name: value for name, value in data.items() if name != "wait"} if isinstance(data, dict) else data
        key = self.request.headers.get("Idempotency-Key") or None
        return once(actor=self.actor, key=key, request=[self.request.path, asked], write=write)

    def page(self, rows: QuerySet[Row], *, oldest_first: bool = False) -> tuple[list[Row], str | None]:
        """One page and the link to the next. Ids follow creation, so the last id is the cursor."""
        if cursor := self.query.get("cursor"):
            rows = rows.filter(id__gt=cursor) if oldest_first else rows.filter(id__lt=cursor)
        limit = self.query["limit"]
        found = list(rows.order_by("id" if oldest_first else "-id")[: limit + 1])
        if len(found) <= limit:
            return found, None
        return found[:limit], replace_query_param(self.request.build_absolute_uri(), "cursor", found[limit - 1].pk)


def _validated(serializer: type[StrictSerializer], data: Any, *, exact_types: bool = False) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise Invalid("The body must be a JSON object.")
    validator = _validator(serializer)
    validated = validator.run_validation(data)
    if exact_types:
        require_json_types(validator, data)
    return dict(validated)


@cache
def _validator(serializer: type[StrictSerializer]) -> StrictSerializer:
    """Building a serializer's fields takes longer than checking a body with them, and checking leaves no state."""
    return serializer()
