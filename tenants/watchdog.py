"""Cancels a statement that outruns the time-out where PostgreSQL was told of none: outside a tenant's scope.

Telling it would cost each such statement a transaction and a second statement, and a setting of the session would
not hold behind PgBouncer. A cancel request does, and fails the statement just as a time-out would.
"""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import psycopg
from django.db.backends.base.base import BaseDatabaseWrapper

from tenants.timeouts import current_timeouts

logger = logging.getLogger(__name__)

# It is this late at least, so that within a scope PostgreSQL's own time-out comes first.
ROUND_SECONDS = 1.0


@dataclass(eq=False, slots=True)
class _Statement:
    connection: psycopg.Connection[Any] | None  # None once it has ended
    deadline: float
    lock: threading.Lock = field(default_factory=threading.Lock)


_running: set[_Statement] = set()
_started = threading.Lock()


def watch_connection(*, connection: BaseDatabaseWrapper, **_signal: Any) -> None:
    if _watched not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _watched)  # Django takes temporary ones off the end.


def _watched(execute: Callable[..., Any], sql: str, values: Any, many: bool, context: dict[str, Any]) -> Any:
    milliseconds = int(current_timeouts().statement)
    if not milliseconds:
        return execute(sql, values, many, context)
    if _started.acquire(blocking=False):
        threading.Thread(target=_patrol, name="statement-watchdog", daemon=True).start()
    statement = _Statement(context["connection"].connection, time.monotonic() + milliseconds / 1000 + ROUND_SECONDS)
    _running.add(statement)
    try:
        return execute(sql, values, many, context)
    finally:
        _running.discard(statement)
        with statement.lock:  # A cancel request that is on its way must not hit the connection's next statement.
            statement.connection = None


def _patrol() -> None:
    while True:
        time.sleep(ROUND_SECONDS)
        for statement in _running.copy():
            if statement.deadline < time.monotonic():
                _cancel(statement)


def _cancel(statement: _Statement) -> None:
    with statement.lock:
        try:
            if statement.connection:
                statement.connection.cancel_safe(timeout=ROUND_SECONDS)
        except psycopg.Error as error:
            logger.warning("A slow statement could not be cancelled: %s.", type(error).__name__)
