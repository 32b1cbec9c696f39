"""Carries a request's id and `traceparent` through Celery, in a message's headers."""

from contextlib import ExitStack
from typing import Any

from celery import Task, signals
from opentelemetry.trace import SpanKind

from memories.monitoring.origin import TRACEPARENT, current_origin, working_for
from memories.monitoring.spans import mark_failed, span


@signals.before_task_publish.connect
def send_origin(*, headers: dict[str, Any], **_: Any) -> None:
    headers.update(current_origin())


@signals.task_prerun.connect
def enter_origin(*, task: Task, **_: Any) -> None:
    run: Any = task.request
    run.origin_scope = ExitStack()
    run.origin_scope.enter_context(working_for(run.get))
    # The sweeps that beat sends every few seconds would bury the traces that matter.
    if run.get(TRACEPARENT):
        run.origin_scope.enter_context(span(f"process {task.name}", kind=SpanKind.CONSUMER))


@signals.task_postrun.connect
def leave_origin(*, task: Task, retval: object, **_: Any) -> None:
    run: Any = task.request
    if isinstance(retval, Exception):
        mark_failed(type(retval).__name__)
    run.origin_scope.close()
