"""OpenTelemetry spans. Their names and attributes are codes, counts and internal ids.

The tracer and the current span are kept here, not in OpenTelemetry's globals, which would switch on the spans of other
libraries too. Those can quote a request.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from opentelemetry.context import Context
from opentelemetry.trace import (
    INVALID_SPAN,
    Span,
    SpanKind,
    StatusCode,
    Tracer,
    format_trace_id,
    get_current_span,
    set_span_in_context,
)
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

_tracer: Tracer | None = None
_current: ContextVar[Span] = ContextVar("span", default=INVALID_SPAN)
_propagator = TraceContextTextMapPropagator()


def use_tracer(tracer: Tracer | None) -> None:
    global _tracer
    _tracer = tracer


@contextmanager
def span(name: str, *, kind: SpanKind = SpanKind.INTERNAL) -> Iterator[Span]:
    """Also a decorator."""
    if _tracer is None:
        yield INVALID_SPAN
        return
    started = _tracer.start_span(name, set_span_in_context(_current.get(), Context()), kind)
    token = _current.set(started)
    try:
        yield started
    except Exception as error:
        mark_failed(type(error).__name__)  # Its message can quote a user's text.
        raise
    finally:
        _current.reset(token)
        started.end()


def mark_failed(cause: str) -> None:
    _current.get().set_attribute("error.type", cause)
    _current.get().set_status(StatusCode.ERROR)


def annotate(name: str, value: str | int | float) -> None:
    _current.get().set_attribute(f"memplatform.{name}", value)


@contextmanager
def continuing(traceparent: str | None) -> Iterator[None]:
    """Spans inside belong to that trace. Without a valid one, they start their own."""
    if _tracer is None:
        yield
        return
    parent = get_current_span(_propagator.extract({"traceparent": traceparent or ""}, Context()))
    already_inside = parent.get_span_context().trace_id == _current.get().get_span_context().trace_id
    token = _current.set(_current.get() if already_inside else parent)
    try:
        yield
    finally:
        _current.reset(token)


def current_traceparent() -> str | None:
    if _tracer is None:
        return None
    carrier: dict[str, str] = {}
    _propagator.inject(carrier, set_span_in_context(_current.get(), Context()))
    return carrier.get("traceparent")


def current_trace_id() -> str | None:
    """None unless the trace is sampled, since no backend would have it."""
    context = _current.get().get_span_context()
    return format_trace_id(context.trace_id) if context.trace_flags.sampled else None
