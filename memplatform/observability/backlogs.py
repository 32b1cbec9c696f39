"""What is waiting, for a worker or for a person. These are read from the database, so no restart can skew them."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any, cast

from django.db.models import Count, Q
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily

from memories.models import ConflictType, OwedJob
from memories.retrieval.records import open_conflicts
from tenants.broker import broker
from tenants.models import Tenant
from tenants.scope import tenant_scope

REVIEW_COUNTS = "memplatform:review-backlog"
REVIEW_PAUSE = "memplatform:review-backlog:pause"
LONGEST_COUNT_SECONDS = 120
PAUSE_PER_SECOND_COUNTED = 20


def queue_gauges() -> list[GaugeMetricFamily]:
    """Two statements however many tenants there are, as the jobs owed are outside row-level security."""
    now = timezone.now()
    waiting = OwedJob.objects.filter(Q(leased_until=None) | Q(leased_until__lte=now))
    oldest = waiting.order_by("job_id").values_list("job_id", flat=True).first()
    # An id begins with the millisecond of its making.
    lag = max(0, now.timestamp() - (oldest.int >> 80) / 1000) if oldest else 0
    return [
        GaugeMetricFamily("memplatform_queue_jobs", "Jobs that are not finished.", OwedJob.objects.count()),
        GaugeMetricFamily("memplatform_queue_lag_seconds", "The age of the oldest job that waits for a worker.", lag),
    ]


def count_review_backlog() -> None:
    """Row-level security makes this a statement per tenant, so it is done in the background and paces itself."""
    if not broker().set(REVIEW_PAUSE, 1, nx=True, ex=LONGEST_COUNT_SECONDS):
        return
    started = time.monotonic()
    counts: Counter[str] = Counter()
    try:
        for tenant_id in Tenant.in_service().values_list("id", flat=True):
            with tenant_scope(tenant_id):
                counts.update(dict(open_conflicts().order_by().values_list("type").annotate(Count("id"))))
        broker().set(REVIEW_COUNTS, json.dumps({"at": time.time(), "counts": counts}))
    finally:
        broker().set(REVIEW_PAUSE, 1, px=1 + int((time.monotonic() - started) * PAUSE_PER_SECOND_COUNTED * 1000))


def last_review_count() -> dict[str, Any] | None:
    stored = cast(bytes | None, broker().get(REVIEW_COUNTS))
    return json.loads(stored) if stored else None


def review_gauges() -> Iterator[GaugeMetricFamily]:
    """Nothing before the first count, since a zero would be a claim."""
    if counted := last_review_count():
        backlog = GaugeMetricFamily("memplatform_review_backlog", "Open items in the review queues.", labels=["type"])
        for type in ConflictType.values:
            backlog.add_metric([type], counted["counts"].get(type, 0))
        yield backlog
        yield GaugeMetricFamily(
            "memplatform_review_backlog_timestamp_seconds", "When the review backlog was counted.", counted["at"]
        )
