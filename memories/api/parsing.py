import json
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any, NoReturn

from rest_framework.exceptions import APIException, ParseError
from rest_framework.parsers import BaseParser
from rest_framework.request import Request

MOST_BODY_BYTES = 16 * 1024 * 1024
DEEPEST_NESTING = 32


class BodyTooLarge(APIException):
    status_code = 413
    default_code = "body_too_large"
    default_detail = f"A request body may be at most {MOST_BODY_BYTES // 1024 // 1024} MiB."


def refuse_large_body(request: Request) -> None:
    """By its stated length, before any of it is read."""
    with suppress(ValueError):  # Django reads no body whose length is not a number.
        if int(request.META.get("CONTENT_LENGTH") or 0) > MOST_BODY_BYTES:
            raise BodyTooLarge


class BoundedJsonParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, context: Mapping[str, Any] | None = None) -> Any:
        body = stream.read(MOST_BODY_BYTES + 1)
        if len(body) > MOST_BODY_BYTES:
            raise BodyTooLarge
        try:
            document = json.loads(body, parse_constant=_refuse_constant)
        except RecursionError:
            _refuse_nesting()
        except ValueError as error:
            raise ParseError(f"The body is not valid JSON: {error}") from None
        level = [document]
        for _ in range(DEEPEST_NESTING):
            containers = (item.values() if isinstance(item, dict) else item for item in level if _is_container(item))
            level = [item for container in containers for item in container if _is_container(item)]
        if level:
            _refuse_nesting()
        return document


def _is_container(item: Any) -> bool:
    return isinstance(item, dict | list)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def _refuse_nesting() -> NoReturn:
    raise ParseError(f"The body is nested more than {DEEPEST_NESTING} levels deep.")
