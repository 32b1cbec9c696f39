"""One request to an OpenAI-compatible endpoint, bounded in total time and in size."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import httpx

CONNECT_SECONDS = 2.0
LARGEST_REPLY = 256 * 2**20


class EndpointError(Exception):
    """The message ends a sentence that starts with the endpoint's name."""


@dataclass(frozen=True, repr=False)
class Reply:
    """An error's `body` may quote the text that was sent, so it belongs in no message or log."""

    status: int
    headers: httpx.Headers
    body: bytes


class Endpoint:
    def __init__(self, *, base_url: str, path: str, api_key: str) -> None:
        try:
            url = httpx.URL(base_url)
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise EndpointError("must start with http:// or https:// and name a host")
        self._url = url.copy_with(path=url.path.rstrip("/").removesuffix(path) + path)
        self._client = httpx.Client(headers={"Authorization": f"Bearer {api_key}"} if api_key else {})

    def post(self, request: dict[str, Any], *, seconds: float) -> Reply:
        # httpx times each read alone, and the system's resolver takes no time-out at all.
        pool = ThreadPoolExecutor(1)
        try:
            return pool.submit(self._post, request, seconds).result(seconds)
        except TimeoutError:
            raise EndpointError("did not answer in time") from None
        finally:
            pool.shutdown(wait=False)

    def _post(self, request: dict[str, Any], seconds: float) -> Reply:
        deadline = time.monotonic() + seconds
        timeout = httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        body = bytearray()
        try:
            with self._client.stream("POST", self._url, json=request, timeout=timeout) as reply:
                # A busy server may send blank lines for minutes, which no read timeout catches.
                for chunk in reply.iter_bytes():
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("past the deadline")
                    body += chunk
                    if len(body) > LARGEST_REPLY:
                        raise EndpointError("sent too large an answer")
        except httpx.TimeoutException:
            raise EndpointError("did not answer in time") from None
        except httpx.HTTPError as error:
            raise EndpointError(f"cannot be reached ({type(error).__name__})") from None
        return Reply(reply.status_code, reply.headers, bytes(body))
