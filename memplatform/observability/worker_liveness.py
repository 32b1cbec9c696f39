"""A worker's own /healthz. It fails when a restart would help: the broker answers, yet the worker's loop is stuck."""

import threading
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import redis
from celery import bootsteps

from memplatform.errors import StartupError
from tenants.broker import broker

TURN_SECONDS = 5
# Longer than Celery's longest pause between two tries to reconnect.
STALLED_SECONDS = 90


class Liveness:
    def __init__(self) -> None:
        self._excused_at: float | None = None  # None while the worker starts, which may take a download.

    def note_turn(self) -> None:
        self._excused_at = time.monotonic()

    def holds(self) -> bool:
        if self._excused_at is None:
            return True
        try:
            broker().ping()
        except redis.RedisError:
            self._excused_at = time.monotonic()
        return time.monotonic() - self._excused_at < STALLED_SECONDS


def turn_watcher(liveness: Liveness) -> type[bootsteps.StartStopStep]:
    """A step of Celery's consumer, started anew with each connection. Its timer runs in the loop that takes tasks."""

    class TurnWatcher(bootsteps.StartStopStep):
        timer: Any = None

        def start(self, parent: Any) -> None:
            liveness.note_turn()
            self.timer = parent.timer.call_repeatedly(TURN_SECONDS, liveness.note_turn)

        def stop(self, parent: Any) -> None:
            if self.timer:
                self.timer.cancel()

    return TurnWatcher


def serve_liveness(liveness: Liveness, *, host: str, port: int) -> ThreadingHTTPServer:
    class Probe(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            if self.path.rstrip("/") != "/healthz":
                self.send_response(HTTPStatus.NOT_FOUND)
            else:
                self.send_response(HTTPStatus.OK if liveness.holds() else HTTPStatus.SERVICE_UNAVAILABLE)
            self.end_headers()

        def log_message(self, format: str, *args: Any) -> None:
            """Probes are not logged."""

    try:
        server = ThreadingHTTPServer((host, port), Probe)
    except (OSError, OverflowError) as error:
        raise StartupError(f"Cannot answer liveness probes on {host}, port {port}: {error}") from None
    threading.Thread(target=server.serve_forever, name="liveness", daemon=True).start()
    return server
