from django.urls import reverse
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from evaluation.admin.run_page import headline
from evaluation.printing import figure
from evaluation.services.access import completed_runs, may
from memories.admin.dashboard import Board, Card, card
from tenants.rights import Scope

SHOWN = ("recall@10", "extraction_precision", "extraction_recall", "freshness", "hit@context", "leaks")


@card(80)
def latest_evaluation(board: Board) -> Card | None:
    if not may(board.actor, Scope.READ):
        return None
    title, run = _("Latest evaluation"), completed_runs(board.actor).first()
    if run is None or run.finished_at is None:
        return Card(title=title, note=_("None has run yet."), link=reverse("admin:evaluation_run_changelist"))
    metrics = run.report["metrics"]
    metric, value = headline(metrics)
    words = {"metric": metric, "name": run.data_set.title, "age": timesince(run.finished_at)}
    return Card(
        title=title,
        figure=value,
        note=_("%(metric)s on %(name)s, %(age)s ago") % words,
        template="admin/evaluation/card.html",
        values={"rows": [(name, figure(name, metrics[name])) for name in SHOWN if name in metrics and name != metric]},
        link=reverse("admin:evaluation_run_change", args=[run.id]),
        warning=_("The latest evaluation found a leak across users or namespaces.") if metrics.get("leaks") else "",
    )
