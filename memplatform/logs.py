"""Log lines, plain or JSON, that carry the request's id and nothing of a user's.

An exception's message can quote a user's text, so logs show only its type and where it was raised. A path can hold a
user's id, so they show its route.
"""

import copy
import json
import logging
import re
import threading
import traceback
from datetime import UTC, datetime
from functools import cache

from django.conf import settings
from django.http import HttpRequest

from memories.monitoring.origin import current_request_id
from memories.monitoring.spans import current_trace_id

REQUEST_ID_KEY = "memplatform.request_id"
# The only `extra` that is written: Django and Celery put requests and arguments there.
ACCESS_FIELDS = ("method", "route", "status", "duration_ms")


class ContentFreeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return super().format(_without_content(record))

    def formatMessage(self, record: logging.LogRecord) -> str:
        line, newline, rest = super().formatMessage(record).partition("\n")
        request_id = _request_id(record)
        return f"{line}{f' [{request_id}]' if request_id else ''}{newline}{rest}"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record = _without_content(record)
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": _request_id(record),
            "trace_id": current_trace_id(),
            **{name: getattr(record, name, None) for name in ACCESS_FIELDS},
            "exception": record.exc_text,
        }
        return json.dumps({name: value for name, value in fields.items() if value is not None}, default=str)


def log_thread_failures() -> None:
    """Python would print them itself, with their messages."""

    def log(failure: threading.ExceptHookArgs) -> None:
        logging.getLogger(__name__).error("A thread failed.", exc_info=failure.exc_value)

    threading.excepthook = log


def route_of(request: HttpRequest) -> str:
    """One of a fixed set of names, such as /api/v1/memories/{id}/."""
    if request.resolver_match:
        return _template(request.resolver_match.route)
    return "static" if request.path_info.startswith(settings.STATIC_URL) else "unmatched"


@cache
def _template(route: str) -> str:
    named = re.sub(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>", lambda part: f"{{{part[1] or part[2]}}}", route)
    return "/" + re.sub(r"/\?|\^|\$", "", named)


def _request_id(record: logging.LogRecord) -> str | None:
    # Django reports a failed response after the middleware has returned.
    request = getattr(record, "request", None)
    return request.META.get(REQUEST_ID_KEY) if isinstance(request, HttpRequest) else current_request_id()


def _without_content(record: logging.LogRecord) -> logging.LogRecord:
    record = copy.copy(record)
    request = getattr(record, "request", None)
    if isinstance(request, HttpRequest) and isinstance(record.args, tuple):
        record.args = tuple(route_of(request) if str(part).startswith("/") else part for part in record.args)
    error = record.exc_info[1] if record.exc_info else None
    if error is not None:
        # Celery, among others, repeats the exception in its own line.
        line = record.getMessage()
        if isinstance(record.args, dict) and "exc" in record.args:
            line = record.msg % {**record.args, "exc": type(error).__name__}
        record.msg, record.args = line.replace(repr(error), type(error).__name__), None
        record.exc_info, record.exc_text = None, _places(error)
    return record


def _places(error: BaseException) -> str:
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) is not None and cause not in chain:
        chain.append(cause)
    return "\n".join(
        f"Traceback:\n{''.join(traceback.format_tb(each.__traceback__))}{type(each).__module__}.{type(each).__name__}"
        for each in reversed(chain)
    )
