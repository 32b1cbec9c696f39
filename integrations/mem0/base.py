"""What mem0's routes share: its way of sending a key, of reading an error and of paging."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from memories.api.authentication import KeyAuthentication
from memories.api.base import ApiView
from memories.api.fields import EARLIEST_YEAR, LATEST_YEAR, StrictSerializer
from memories.api.problems import MOST_ERRORS, problem

LARGEST_PAGE = 1000


class TokenAuthentication(KeyAuthentication):
    scheme = "Token"


class OptionsSerializer(StrictSerializer):
    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in self.fields]):
            detail = f"This option is not supported. Supported here: {', '.join(self.fields) or 'none'}."
            raise serializers.ValidationError({name: [detail] for name in unknown[:MOST_ERRORS]})
        return super().to_internal_value(data)


class FixedField(serializers.BooleanField):
    """A switch that is accepted only in the position that describes what happens anyway."""

    def __init__(self, always: bool) -> None:
        super().__init__(required=False)
        self.always = always

    def to_internal_value(self, data: Any) -> bool:
        if super().to_internal_value(data) != self.always:
            raise serializers.ValidationError(f"Only {str(self.always).lower()} is supported.")
        return self.always


class VersionedSerializer(OptionsSerializer):
    """Code written for mem0's earlier clients asks by name for what is now the only behaviour."""

    version = serializers.ChoiceField(
        ["v2"], required=False, error_messages={"invalid_choice": "Only v2 is supported."}
    )
    output_format = serializers.ChoiceField(
        ["v1.1"], required=False, error_messages={"invalid_choice": "Only v1.1 is supported."}
    )
    enable_graph = FixedField(False)


class LastDayField(serializers.DateField):
    """The last day on which a memory holds, read as the moment at which that day ends in UTC."""

    def to_internal_value(self, value: date | str) -> datetime:
        day = super().to_internal_value(value)
        if not EARLIEST_YEAR <= day.year <= LATEST_YEAR:
            raise serializers.ValidationError(f"The year must be between {EARLIEST_YEAR} and {LATEST_YEAR}.")
        return datetime.combine(day + timedelta(days=1), time(), UTC)


class PageSerializer(OptionsSerializer):
    page = serializers.IntegerField(default=1, min_value=1, max_value=1_000_000)
    page_size = serializers.IntegerField(default=100, min_value=1, max_value=LARGEST_PAGE)


class Mem0View(ApiView):
    exact_types = False  # as in mem0, "5" is 5
    authentication_classes = [TokenAuthentication]
    schema = None
    query_serializer: type[StrictSerializer] = OptionsSerializer
    write_query_serializer: type[StrictSerializer] = OptionsSerializer

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method not in ("GET", "HEAD") and not request.query_params:
            defaults = self.write_query_serializer(data={})
            defaults.is_valid(raise_exception=True)
            self.query = defaults.validated_data

    def handle_exception(self, exc: Exception) -> Any:
        return _as_plain_json(super().handle_exception(exc))

    def numbered_page(self, rows: QuerySet[Any, Any]) -> tuple[list[Any], dict[str, Any]]:
        """The rows of the page that the query names, and the fields that surround them in a reply."""
        page, size, count = self.query["page"], self.query["page_size"], rows.count()
        address = self.request.build_absolute_uri()
        return list(rows[(page - 1) * size : page * size]), {
            "count": count,
            "next": replace_query_param(address, "page", page + 1) if page * size < count else None,
            "previous": replace_query_param(address, "page", page - 1) if page > 1 else None,
        }


class Ping(Mem0View):
    def get(self, request: Request) -> Response:
        # The client insists on all three. It would report an address with an @ to its makers' analytics.
        tenant = str(self.actor.tenant_id)
        return Response({"status": "ok", "org_id": tenant, "project_id": tenant, "user_email": "memplatform"})


@csrf_exempt
def unsupported(request: HttpRequest) -> HttpResponse:
    """Not a 404, which the client would report as a missing memory."""
    detail = (
        "This part of mem0's API is not supported. Supported: add, search, get_all, get, update, delete, delete_all, "
        "history and users. To erase a user, POST to /api/v1/erasures/."
    )
    return _as_plain_json(problem(400, "unsupported", [("", detail)]))


def _as_plain_json(response: HttpResponse) -> HttpResponse:
    """The client shows a problem's `detail` only under this type."""
    response["Content-Type"] = "application/json"
    return response
