"""One POST to an address that a tenant chose, so nothing about the other end is trusted."""

import asyncio
import ssl
import time
from functools import cache
from typing import NamedTuple

import httpx

from webhooks.addresses import Address, UrlRefused, parse_url, permitted_addresses
from webhooks.models import Failure

DEADLINE_SECONDS = 10
CONNECT_SECONDS = 4  # for each address, so that a dead one leaves time for the next


class Outcome(NamedTuple):
    response_status: int | None
    error: str


def post(url: str, body: str, headers: dict[str, str]) -> Outcome:
    deadline = time.monotonic() + DEADLINE_SECONDS
    try:
        target = parse_url(url)
        addresses = permitted_addresses(target)
    except UrlRefused as refusal:
        return Outcome(None, refusal.failure)
    try:
        # httpx's own time-outs are for each read, which an answer that drips would never reach.
        status = asyncio.run(asyncio.wait_for(_post(target, addresses, body, headers), deadline - time.monotonic()))
    except (TimeoutError, httpx.TimeoutException):
        return Outcome(None, Failure.TIMEOUT)
    except (httpx.HTTPError, OSError):
        return Outcome(None, Failure.CONNECTION)
    return Outcome(status, "" if httpx.codes.is_success(status) else Failure.HTTP_STATUS)


async def _post(url: httpx.URL, addresses: list[Address], body: str, headers: dict[str, str]) -> int:
    request = httpx.Request(
        "POST",
        url.copy_with(host=str(addresses[0])),
        content=body,
        headers={**headers, "host": url.netloc.decode(), "user-agent": "memplatform"},
        # The certificate is checked against the name, though the connection goes to the address.
        extensions={"sni_hostname": url.raw_host.decode(), "timeout": {"connect": CONNECT_SECONDS}},
    )
    try:
        async with new_transport() as transport:
            response = await transport.handle_async_request(request)
            await response.aclose()  # The body is never read.
            return response.status_code
    except (httpx.ConnectError, httpx.ConnectTimeout):
        if len(addresses) == 1:
            raise
    return await _post(url, addresses[1:], body, headers)


def new_transport() -> httpx.AsyncBaseTransport:
    """Used without a client, it follows no redirect, knows no proxy variable and logs no URL."""
    return httpx.AsyncHTTPTransport(verify=trusted_certificates())


@cache
def trusted_certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
