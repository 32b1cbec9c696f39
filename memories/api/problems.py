"""Every error of the API is an RFC 9457 problem document that names the field."""

import logging
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.db import Error, InterfaceError, OperationalError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import exceptions, serializers
from rest_framework.settings import api_settings

from tenants.errors import LimitReached, NotStored, Refusal

logger = logging.getLogger(__name__)

MOST_ERRORS = 20
RETRY_DATABASE_SECONDS = 2
# SQLSTATEs, by how they begin: a lost connection, an idle transaction, a deadlock, no resources, a lock's time-out,
# and a statement's time-out or a shutdown.
PASSING_FAULTS = ("08", "25P03", "40", "53", "55P03", "57")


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
    if isinstance(error, LimitReached):
        return _try_later(error.status, error.code, error.detail, error.retry_after)
    if is_passing_fault(error):
        logger.warning("A request is turned away: the database failed with %s.", type(error.__cause__).__name__)
        return _try_later(503, "unavailable", "The database is busy or out of reach.", RETRY_DATABASE_SECONDS)
    if isinstance(error, Refusal):
        return problem(error.status, error.code, [(error.field, error.detail)])
    if not isinstance(error, exceptions.APIException):
        return None
    response = problem(error.status_code, error.default_code, list(_flatten(error.detail)))
    if challenge := getattr(error, "auth_header", None):
        response["WWW-Authenticate"] = challenge
    return response


def _try_later(status: int, code: str, detail: str, seconds: int) -> JsonResponse:
    response = problem(status, code, [("", detail)])
    response["Retry-After"] = str(seconds)
    return response


def is_passing_fault(error: BaseException | None) -> bool:
    if isinstance(error, Error) and (state := getattr(error.__cause__, "sqlstate", None)):
        return bool(state.startswith(PASSING_FAULTS))
    # With no state, the server was never heard: the pool is exhausted, or the connection failed.
    return isinstance(error, OperationalError | InterfaceError)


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
