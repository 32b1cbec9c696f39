"""Runs the SDK's ASGI application under a WSGI server. Importing this module starts it, on a thread of its own."""

import asyncio
import logging
from concurrent.futures import Future
from io import BytesIO
from typing import Any, cast

from a2wsgi import ASGIMiddleware
from django.http import HttpResponse
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from integrations.mcp.server import ACTOR, TURNED_AWAY, build_server
from memories.api.parsing import MOST_BODY_BYTES
from tenants.actors import Actor

logger = logging.getLogger(__name__)


class PlacesOnly(logging.Handler):
    """The SDK's log lines can quote a request, so only where they come from is passed on."""

    def emit(self, record: logging.LogRecord) -> None:
        logger.log(record.levelno, "Reported by %s, line %d", record.name, record.lineno, exc_info=record.exc_info)


def _start() -> tuple[Any, Future[None]]:
    sdk_logger = logging.getLogger("mcp")
    sdk_logger.handlers, sdk_logger.propagate = [PlacesOnly()], False
    # It is given no security settings, as the view has checked Host and Origin against Django's patterns.
    sessions = StreamableHTTPSessionManager(
        build_server(), stateless=True, json_response=True, max_request_body_size=MOST_BODY_BYTES
    )
    application = ASGIMiddleware(cast(Any, sessions.handle_request))
    started = asyncio.Event()

    async def live() -> None:
        """WSGI has no lifespan, so this task holds the SDK's open until the process ends."""
        async with sessions.run():
            started.set()
            await asyncio.Future()

    lifespan = asyncio.run_coroutine_threadsafe(live(), application.loop)
    asyncio.run_coroutine_threadsafe(asyncio.wait_for(started.wait(), 30), application.loop).result()
    return application, lifespan


_application, _lifespan = _start()  # The loop keeps only a weak reference to a task.


def answer(*, environ: dict[str, Any], body: bytes, actor: Actor) -> HttpResponse:
    response = HttpResponse()

    def start_response(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> None:
        response.status_code = int(status.split()[0])
        for name, value in headers:
            response[name] = value

    environ = environ | {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body)), ACTOR: actor}
    turned_away: list[HttpResponse] = environ.setdefault(TURNED_AWAY, [])
    response.content = b"".join(_application(environ, start_response))
    return turned_away[0] if turned_away else response
