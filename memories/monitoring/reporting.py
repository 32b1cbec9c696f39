"""Counts reads and writes, and ties each stored Trace and Job to its span, both ways."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from memories.models import Job, Trace
from memories.monitoring import metrics
from memories.monitoring.origin import current_origin, working_for
from memories.monitoring.spans import annotate, current_trace_id, span

OTEL_TRACE_ID = "otel_trace_id"

_uncounted_tenants: set[UUID] = set()


@contextmanager
def uncounted(tenant_id: UUID) -> Iterator[None]:
    """An evaluation's reads and writes are not traffic, and would swamp the figures of what is."""
    _uncounted_tenants.add(tenant_id)
    try:
        yield
    finally:
        _uncounted_tenants.discard(tenant_id)


def linked_trace(trace: Trace) -> Trace:
    """Call it before the row is saved."""
    _link("trace", trace, trace.options)
    return trace


def linked_job(job: Job) -> Job:
    """Call it before the row is saved. The job keeps its origin, as the message that would carry it may be lost."""
    job.payload |= current_origin()
    _link("job", job, job.payload)
    return job


@contextmanager
def job_span(job: Job) -> Iterator[None]:
    """One attempt, as part of the request that made the job."""
    with working_for(job.payload.get), span(f"job {job.kind}"):
        annotate("job.attempt", job.attempts + 1)
        _link("job", job, job.payload)
        yield


def count_search(tenant_id: UUID, kind: str, *, scores: Sequence[float], timings: Mapping[str, float]) -> None:
    annotate("results", len(scores))

    def count() -> None:
        metrics.searches.labels(kind).inc()
        if scores:
            metrics.hits.labels(kind).inc()
            metrics.results.labels(kind).inc(len(scores))
            metrics.top_scores.labels(kind).observe(max(scores))
        _count_stages(timings)

    _once_committed(tenant_id, count)


def count_messages(tenant_id: UUID, stored: int) -> None:
    annotate("messages", stored)
    _once_committed(tenant_id, lambda: metrics.messages.inc(stored))


def count_writes(tenant_id: UUID, outcomes: Iterable[str]) -> None:
    settled = list(outcomes)

    def count() -> None:
        for outcome in settled:
            metrics.writes.labels(outcome).inc()

    _once_committed(tenant_id, count)


def count_decisions(job: Job) -> None:
    count_writes(job.tenant_id, (decision["outcome"] for decision in job.decisions))
    _once_committed(job.tenant_id, lambda: _count_stages(job.timings))


def count_attempt(job: Job, outcome: str) -> None:
    def count() -> None:
        metrics.job_attempts.labels(job.kind, outcome).inc()
        if outcome == "completed":
            metrics.job_seconds.labels(job.kind).observe(max(0, (timezone.now() - job.created_at).total_seconds()))

    _once_committed(job.tenant_id, count)


def _link(name: str, row: Job | Trace, kept: dict[str, str]) -> None:
    if trace_id := current_trace_id():
        kept[OTEL_TRACE_ID] = trace_id
        annotate(f"{name}.id", str(row.id))
        annotate("tenant.id", str(row.tenant_id))


def _count_stages(timings: Mapping[str, float]) -> None:
    for stage, milliseconds in timings.items():
        metrics.stage_seconds.labels(stage).observe(milliseconds / 1000)


def _once_committed(tenant_id: UUID, count: Callable[[], None]) -> None:
    """What is rolled back, such as a dry run, never happened."""
    if tenant_id in _uncounted_tenants:
        return
    if transaction.get_connection().in_atomic_block:
        transaction.on_commit(count)
    else:
        count()  # `on_commit` would take a connection to find that out.
