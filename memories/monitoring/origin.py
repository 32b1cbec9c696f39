"""The request that some work is done for, as two ids that travel with the work: in a task's headers and in a job."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from memories.monitoring.spans import continuing, current_traceparent

REQUEST_ID = "request_id"
TRACEPARENT = "traceparent"

_request_id: ContextVar[str | None] = ContextVar(REQUEST_ID, default=None)


def current_request_id() -> str | None:
    return _request_id.get()


def current_origin() -> dict[str, str]:
    ids = {REQUEST_ID: _request_id.get(), TRACEPARENT: current_traceparent()}
    return {name: value for name, value in ids.items() if value}


@contextmanager
def working_for(origin: Callable[[str], str | None]) -> Iterator[None]:
    """`origin` looks up the names of `current_origin`. Logs and spans inside carry its ids, and no earlier ones."""
    token = _request_id.set(origin(REQUEST_ID))
    try:
        with continuing(origin(TRACEPARENT)):
            yield
    finally:
        _request_id.reset(token)
