"""Counts over a period, of what the actor may see. Each is one aggregate over a range of an index on ids."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Aggregate, Count, F, Func, Min, Q, QuerySet, Sum, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThan

from memories.models import Conflict, Job, JobStatus, Trace, TraceKind
from memories.prompt.budget import HISTORY
from memories.prompt.layout import Section
from memories.retrieval.activity import PLAYGROUND, visible_jobs, visible_traces
from memories.retrieval.records import open_conflicts
from tenants.actors import Actor
from tenants.models import AuditEvent, first_id_at

HIT_SCORE = 0.3
HEAVY_HISTORY = 0.7
SECTIONS = (*(section.value for section in Section), HISTORY)
# Listing memories asks nothing, and the playground is no agent.
BY_AGENTS = ~Q(kind=TraceKind.READ) & ~Q(options__has_key=PLAYGROUND)


@dataclass(frozen=True)
class Period:
    """Equal steps, of which the last is still running."""

    start: datetime
    step: timedelta
    steps: int

    @classmethod
    def until(cls, now: datetime, *, step: timedelta, steps: int) -> "Period":
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        return cls(now - (now - midnight) % step - step * (steps - 1), step, steps)

    @property
    def moments(self) -> list[datetime]:
        return [self.start + self.step * number for number in range(self.steps)]

    def narrow(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.filter(id__gte=first_id_at(self.start), created_at__gte=self.start).order_by()

    def by_step(self, rows: QuerySet[Any], **columns: Any) -> QuerySet[Any, dict[str, Any]]:
        """Grouped by `moment`, the start of a row's step, and by these columns."""
        step, start = Value(self.step), Value(self.start)
        moment = Func(step, F("created_at"), start, function="date_bin", output_field=models.DateTimeField())
        return self.narrow(rows).values(moment=moment, **columns)


class _Latencies(Aggregate):
    """The median and the 95th percentile."""

    template = "percentile_cont(ARRAY[0.5, 0.95]) WITHIN GROUP (ORDER BY %(expressions)s)"
    output_field = ArrayField(models.FloatField())


class _EachOutcome(Func):
    template = "jsonb_array_elements(%(expressions)s) ->> 'outcome'"
    output_field = models.TextField()


def _tokens(section: str) -> Cast:
    return Cast(KT(f"shares__{section}"), models.IntegerField())


def history_heavy() -> Q:
    whole = sum((_tokens(section) for section in SECTIONS[1:]), start=_tokens(SECTIONS[0]))
    return Q(kind=TraceKind.CONTEXT) & Q(GreaterThan(_tokens(HISTORY), whole * HEAVY_HISTORY))


def agents_reads(actor: Actor) -> QuerySet[Trace]:
    return visible_traces(actor).filter(BY_AGENTS)


def writes_by_outcome(actor: Actor, period: Period) -> dict[tuple[datetime, str], int]:
    rows = period.by_step(visible_jobs(actor), outcome=_EachOutcome("decisions")).annotate(count=Count("*"))
    return {(row["moment"], row["outcome"]): row["count"] for row in rows}


def reads_by_step(actor: Actor, period: Period) -> dict[datetime, dict[str, Any]]:
    rows = period.by_step(agents_reads(actor)).annotate(
        reads=Count("*"), hits=Count("id", filter=Q(top_score__gte=HIT_SCORE)), latencies=_Latencies("duration_ms")
    )
    return {row["moment"]: row for row in rows}


def latencies(actor: Actor, period: Period) -> list[float] | None:
    return period.narrow(agents_reads(actor)).aggregate(both=_Latencies("duration_ms"))["both"]


def context_tokens(actor: Actor, period: Period) -> dict[str, int]:
    """The tokens of each section, the number of `contexts`, and how many of them are `heavy` with history."""
    contexts = period.narrow(agents_reads(actor)).filter(kind=TraceKind.CONTEXT)
    sums = {section: Sum(_tokens(section), default=0) for section in SECTIONS}
    return contexts.aggregate(contexts=Count("*"), heavy=Count("id", filter=history_heavy()), **sums)


def queue_by_type(actor: Actor) -> list[dict[str, Any]]:
    items: QuerySet[Conflict] = actor.visible(open_conflicts())
    return list(items.values("type").annotate(count=Count("*"), oldest=Min("created_at")).order_by("-count", "type"))


def backlog(actor: Actor) -> dict[str, Any]:
    return visible_jobs(actor).filter(status=JobStatus.PENDING).aggregate(count=Count("*"), oldest=Min("created_at"))


def failed_jobs(actor: Actor, period: Period) -> QuerySet[Job]:
    return period.narrow(visible_jobs(actor)).filter(status=JobStatus.FAILED)


def reports_by_step(actor: Actor, period: Period) -> dict[datetime, int]:
    """How often a memory was reported as wrong."""
    events = AuditEvent.objects.filter(action="memory.found_wrong")
    if actor.namespace_ids is not None:
        events = events.filter(namespace_id__in=actor.namespace_ids)
    return {row["moment"]: row["count"] for row in period.by_step(events).annotate(count=Count("*"))}
