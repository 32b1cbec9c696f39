"""Every error of the API is an RFC 9457 problem document that names the field."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import exceptions, serializers
from rest_framework.settings import api_settings

from tenants.errors import NotStored, Refusal

MOST_ERRORS = 20


class FieldProblemSerializer(serializers.Serializer[Any]):
    field = serializers.CharField(help_text="A path such as `messages[2].role`; empty for the request as a whole.")
    detail = serializers.CharField()


class ProblemSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField()
    detail = serializers.CharField()
    errors = FieldProblemSerializer(many=True)  # type: ignore[assignment]


class NotStoredSerializer(serializers.Serializer[Any]):
    stored = serializers.BooleanField(help_text="Always false.")
    reason = serializers.CharField(help_text="`do_not_remember` or `personal_data`.")
    detail = serializers.CharField()


def or_not_stored(stored: type[serializers.Serializer[Any]]) -> PolymorphicProxySerializer:
    """For the schema: a write's 200 may say that policy kept it out."""
    name = f"{stored.__name__.removesuffix('Serializer')}OrNotStored"
    return PolymorphicProxySerializer(name, [stored, NotStoredSerializer], resource_type_field_name=None)


def problem(status: int, code: str, errors: list[tuple[str, str]]) -> JsonResponse:
    errors = errors[:MOST_ERRORS]
    document = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "code": code,
        "detail": " ".join(f"{field}: {detail}" if field else detail for field, detail in errors),
        "errors": [{"field": field, "detail": detail} for field, detail in errors],
    }
    return JsonResponse(document, status=status, content_type="application/problem+json")


def handle_exception(error: Exception, context: dict[str, Any]) -> JsonResponse | None:
    if isinstance(error, NotStored):
        return JsonResponse({"stored": False, "reason": error.code, "detail": error.detail})
    if isinstance(error, Refusal):
        return problem(error.status, error.code, [(error.field, error.detail)])
    if not isinstance(error, exceptions.APIException):
        return None
    response = problem(error.status_code, error.default_code, list(_flatten(error.detail)))
    if challenge := getattr(error, "auth_header", None):
        response["WWW-Authenticate"] = challenge
    return response


def _flatten(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            step = (
                f"[{name}]"
                if isinstance(name, int)
                else ""
                if name == api_settings.NON_FIELD_ERRORS_KEY
                else f".{name}"
            )
            yield from _flatten(inner, (path + step).removeprefix("."))
    elif isinstance(detail, list):
        for number, inner in enumerate(detail):
            yield from _flatten(inner, path if isinstance(inner, str) else f"{path}[{number}]")
    else:
        yield path, str(detail)


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    hint = "" if request.path.endswith("/") else " Routes end with a slash."
    return problem(404, "not_found", [("", f"There is nothing at this address.{hint}")])
