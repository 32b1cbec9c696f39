"""What can go wrong, by what the caller can do about it."""

from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx


class MemplatformError(Exception):
    """The base of the client's exceptions."""


class ConfigurationError(MemplatformError):
    """The URL or the key is missing or malformed."""


class ConnectionFailedError(MemplatformError):
    """No complete reply came. A write may have been applied all the same: repeat it under `idempotency_key`."""

    def __init__(self, message: str, idempotency_key: str | None = None) -> None:
        super().__init__(message)
        self.idempotency_key = idempotency_key


class TimedOutError(ConnectionFailedError):
    """The reply did not come in time."""


class APIError(MemplatformError):
    """The server refused or failed. The attributes are those of its problem document."""

    def __init__(self, status: int, problem: dict[str, Any], retry_after: float | None = None) -> None:
        super().__init__(status, problem, retry_after)
        self.status = status
        self.problem = problem
        self.retry_after = retry_after
        self.code: str = problem.get("code", "")
        self.detail: str = problem.get("detail") or httpx.codes.get_reason_phrase(status)
        self.errors: list[dict[str, str]] = problem.get("errors") or []

    def __str__(self) -> str:
        fields = [f"{error.get('field')}: {error.get('detail')}" for error in self.errors]
        unsaid = [field for field in fields if field not in self.detail]
        return " ".join([f"{self.status} {self.code}".strip() + ":", self.detail, *unsaid])


class InvalidRequestError(APIError):
    """400, 413, 415 or 422. `errors` names the fields."""


class AuthenticationError(APIError):
    """401: the key is unknown, expired or revoked."""


class PermissionDeniedError(APIError):
    """403: the key lacks a scope, or is limited to another user, namespace or source."""


class NotFoundError(APIError):
    """404 or 410: it does not exist, or the key may not see it."""


class ConflictError(APIError):
    """409: the present state forbids it, such as another version or a legal hold."""


class RateLimitError(APIError):
    """429. See `retry_after`."""


class ServerError(APIError):
    """5xx, or a reply that is not the API's."""


_BY_STATUS: dict[int, type[APIError]] = {
    **dict.fromkeys((400, 413, 415, 422), InvalidRequestError),
    **dict.fromkeys((404, 410), NotFoundError),
    401: AuthenticationError,
    403: PermissionDeniedError,
    409: ConflictError,
    429: RateLimitError,
}


def error_of(response: httpx.Response) -> APIError:
    status = response.status_code
    kind = ServerError if status >= 500 else _BY_STATUS.get(status, APIError)
    return kind(status, _problem(response), _seconds(response.headers.get("Retry-After", "")))


def _problem(response: httpx.Response) -> dict[str, Any]:
    if response.is_redirect:
        return {"code": "redirect", "detail": "Redirects are not followed. Check the URL's scheme, host and path."}
    # A proxy's error has a shape of its own.
    if not response.headers.get("Content-Type", "").startswith("application/problem+json"):
        return {}
    try:
        problem = response.json()
    except ValueError:
        return {}
    return problem if isinstance(problem, dict) else {}


def _seconds(retry_after: str) -> float | None:
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None
