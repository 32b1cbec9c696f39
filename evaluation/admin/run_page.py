"""What a run's page shows: its figures, how they differ from a baseline's, and each failed case."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _

from evaluation.admin import labels
from evaluation.comparison import Difference
from evaluation.metrics import COSTS, FAULTS, LEVELS, METRICS
from evaluation.models import Run
from evaluation.printing import COLUMNS, figure, interval
from evaluation.services.access import compare_runs, completed_runs, failures_of
from memories.admin.charts import percent
from tenants.admin.access import actor_of
from tenants.admin.panels import Panel, page_of
from tenants.errors import Invalid, WrongState

BASELINES_OFFERED = 30


def headline(metrics: Mapping[str, float]) -> tuple[str, str]:
    name = next(name for name in ("hit@5", *METRICS) if name in metrics)
    return name, figure(name, metrics[name])


def describe_run(request: HttpRequest, run: Run) -> dict[str, Any]:
    actor = actor_of(request)
    baselines = list(completed_runs(actor).filter(data_set=run.data_set).exclude(id=run.id)[:BASELINES_OFFERED])
    baseline = next((each for each in baselines if str(each.id) == request.GET.get("baseline")), None)
    differences: dict[str, Difference] = {}
    if baseline:
        with suppress(Invalid, WrongState):
            differences = {each.metric: each for each in compare_runs(run=run, baseline=baseline)}
    failures = failures_of(actor, run)
    only = request.GET.get("failed")
    return {
        "run": run,
        "status": run.status,
        "mode": labels.MODES[run.settings["mode"]],
        "progress": percent(run.done / run.total if run.total else 0),
        "levels": [
            {"title": labels.LEVELS[level], "rows": rows}
            for level, names in LEVELS.items()
            if (rows := [_row(run, name, differences.get(name)) for name in names if name in run.metrics])
        ],
        "baselines": [(each, labels.MODES[each.settings["mode"]]) for each in baselines],
        "baseline": baseline,
        "incomparable": baseline and not differences,
        "panels": _categories(run),
        "failed_metrics": sorted({name for names in failures.values_list("failed", flat=True) for name in names}),
        "only": only if only in METRICS else "",
        "failures": page_of(request, failures.filter(failed__contains=[only]) if only in METRICS else failures),
    }


def _row(run: Run, name: str, difference: Difference | None) -> dict[str, Any]:
    value = run.metrics[name]
    row = {
        "name": name,
        "meaning": labels.MEANINGS.get(name) or labels.MEANINGS[name.partition("@")[0]],
        "value": figure(name, value),
        "width": None if name in COSTS else percent(value),
        "tone": "rejected" if name in FAULTS else "corroborated",
        "checks": run.report["checks"][name],
    }
    if difference:
        row["change"] = figure(name, difference.difference, signed=True)
        row["interval"] = interval(name, difference.low, difference.high)
        row["verdict"], row["colour"] = labels.VERDICTS[difference.verdict]
    return row


def _categories(run: Run) -> list[Panel]:
    columns = [name for name in COLUMNS if name in run.metrics]
    rows = [
        [category, row["questions"], *(figure(name, row[name]) for name in columns)]
        for category, row in sorted(run.report.get("categories", {}).items())
    ]
    return [Panel(_("By category"), [_("Category"), _("Questions"), *columns], rows)] if rows else []
