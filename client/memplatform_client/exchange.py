"""One logical call across its attempts: what to send, what a reply means, and whether to try again. No I/O."""

import json
import random
import uuid
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from os import PathLike
from typing import Any

import httpx

from memplatform_client.calls import Call
from memplatform_client.errors import ConnectionFailedError, ServerError, TimedOutError, error_of
from memplatform_client.settings import Settings

CONNECT_SECONDS = 5.0
FIRST_PAUSE_SECONDS = 0.5
LONGEST_BACK_OFF_SECONDS = 8.0
# Asked to wait longer than this, the client raises and leaves the choice to its caller.
LONGEST_RETRY_AFTER_SECONDS = 30.0
TURNED_AWAY = (429, 503)
PERHAPS_APPLIED = (408, 500, 502, 504)
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class Exchange:
    def __init__(self, call: Call[Any], settings: Settings) -> None:
        self._call = call
        self._settings = settings
        self._key = (settings.idempotency_key or uuid.uuid4().hex) if call.takes_idempotency_key else None
        self._retries = 0
        self._perhaps_applied = False

    def request(self, http: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        call, settings = self._call, self._settings
        headers = {"Authorization": f"Bearer {settings.api_key}", "User-Agent": "memplatform-client"}
        if self._key:
            headers["Idempotency-Key"] = self._key
        body: dict[str, Any] = {}
        if isinstance(call.file, str | PathLike):  # httpx would upload a string as the file's content.
            raise TypeError("Give the file's bytes, or the file opened with 'rb', not its path.")
        if call.file is not None:
            body = {"data": _given(call.json), "files": {"file": call.file}}
        elif call.json is not None:
            body = {
                "content": json.dumps(call.json, default=_as_text, ensure_ascii=False).encode(errors="backslashreplace")
            }
            headers["Content-Type"] = "application/json"
        seconds = max(settings.wait_timeout, settings.timeout) if call.waits else settings.timeout
        timeout = httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        return http.build_request(call.method, self._url(), headers=headers, timeout=timeout, **body)

    def is_settled_by(self, response: httpx.Response) -> bool:
        deleted_already = self._call.method == "DELETE" and self._perhaps_applied and response.status_code == 404
        return response.is_success or deleted_already

    def result(self, response: httpx.Response) -> Any:
        if response.status_code in (204, 404):
            return None
        try:
            return response.json()
        except ValueError:
            problem = {"code": "not_json", "detail": "The reply is not JSON. Is the URL that of memplatform?"}
            raise ServerError(response.status_code, problem) from None

    def pause_after_refusal(self, response: httpx.Response) -> float:
        """Seconds until the next attempt. Raises if there is to be none."""
        error = error_of(response)
        passing = error.status in TURNED_AWAY + PERHAPS_APPLIED
        too_long = (error.retry_after or 0) > LONGEST_RETRY_AFTER_SECONDS
        if not passing or too_long or not self._may_retry(perhaps_applied=error.status in PERHAPS_APPLIED):
            raise error
        return self._back_off() if error.retry_after is None else error.retry_after

    def pause_after_failure(self, error: httpx.RequestError) -> float:
        """Likewise, where no complete reply came."""
        if self._may_retry(perhaps_applied=not isinstance(error, NEVER_SENT)):
            return self._back_off()
        kind = TimedOutError if isinstance(error, httpx.TimeoutException) else ConnectionFailedError
        message = f"No reply from {self._settings.root} ({error!r}; attempts: {self._retries + 1})."
        raise kind(message, self._key) from error

    def _may_retry(self, *, perhaps_applied: bool) -> bool:
        self._perhaps_applied |= perhaps_applied
        if self._retries >= self._settings.max_retries or (perhaps_applied and not self._call.is_repeatable):
            return False
        self._retries += 1
        return True

    def _back_off(self) -> float:
        return min(FIRST_PAUSE_SECONDS * 2 ** (self._retries - 1), LONGEST_BACK_OFF_SECONDS) * random.uniform(0.5, 1)

    def _url(self) -> httpx.URL:
        root = self._settings.root
        url = root.join(self._call.path.lstrip("/"))
        if not str(url).startswith(str(root)):
            raise ValueError(f"The key is sent only to paths under {root}.")
        return url.copy_merge_params(_given(self._call.params))


def next_page(call: Call[Any], page: Mapping[str, Any]) -> Call[Any] | None:
    """Takes only the query of `next`: behind a proxy its origin may be wrong, and the key must not go there."""
    return replace(call, params=httpx.URL(page["next"]).params) if page.get("next") else None


def _given(fields: Mapping[str, Any] | None) -> dict[str, Any]:
    return {name: value for name, value in (fields or {}).items() if value is not None}


def _as_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, uuid.UUID):
        return str(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
