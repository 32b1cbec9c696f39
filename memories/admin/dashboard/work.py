"""Cards about what is waiting, for a person or for a worker."""

from django.urls import reverse
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from memories.admin.charts import percent
from memories.admin.dashboard.registry import Board, Card, card
from memories.models import ConflictType
from memories.retrieval import statistics
from tenants.rights import Scope

FAILURES_SHOWN = 4


@card(40)
def review_queue(board: Board) -> Card:
    title = _("Review queue")
    types = statistics.queue_by_type(board.actor)
    if not types:
        return Card(title=title, note=_("Nothing is waiting for review."))
    most = types[0]["count"]
    rows = [{**row, "label": ConflictType(row["type"]).label, "width": percent(row["count"] / most)} for row in types]
    return Card(
        title=title,
        figure=f"{sum(row['count'] for row in types):,}",
        note=_("waiting now, the oldest for %(age)s") % {"age": timesince(min(row["oldest"] for row in types))},
        template="admin/activity/cards/queue.html",
        values={"rows": rows},
        link=reverse("admin:memories_conflict_changelist"),
    )


@card(50)
def jobs(board: Board) -> Card:
    title = _("Job backlog")
    backlog = statistics.backlog(board.actor)
    failures = statistics.failed_jobs(board.actor, board.period)
    failed = failures.count()
    if not backlog["count"] and not failed:
        return Card(title=title, note=_("No job is waiting, and none failed in this period."))
    age = backlog["oldest"] and timesince(backlog["oldest"])
    latest = failures.order_by("-id").only("error", "created_at")[: min(failed, FAILURES_SHOWN)]
    return Card(
        title=title,
        figure=f"{backlog['count']:,}",
        note=_("waiting now, the oldest for %(age)s") % {"age": age} if age else _("waiting now"),
        template="admin/activity/cards/jobs.html",
        values={"failed": failed, "latest": latest, "may_retry": board.actor.can(Scope.WRITE)},
        link=reverse("admin:memories_job_changelist") + f"?status__exact={'failed' if failed else 'pending'}",
    )
