"""Cards about what agents wrote and read."""

from django.urls import reverse
from django.utils.translation import gettext as _

from memories.admin.activity_labels import SECTIONS
from memories.admin.charts import Series, bar_chart, line_chart, share_chart
from memories.admin.dashboard.registry import Board, Card, card
from memories.admin.labels import OUTCOMES
from memories.prompt.budget import HISTORY
from memories.retrieval import statistics


@card(10)
def writes(board: Board) -> Card:
    title = _("Writes by outcome")
    counts = statistics.writes_by_outcome(board.actor, board.period)
    series = [
        Series(label, outcome, [counts.get((moment, outcome), 0) for moment in board.period.moments])
        for outcome, label in OUTCOMES.items()
        if outcome != "skipped"
    ]
    series = [each for each in series if any(each.values)]
    if not series:
        return Card(title=title, note=_("No statement arrived in this period. Send messages or facts to the API."))
    return Card(
        title=title,
        figure=f"{sum(value or 0 for each in series for value in each.values):,}",
        note=_("in this period"),
        chart=bar_chart(board.labels, series),
        link=reverse("admin:memories_job_changelist"),
    )


@card(20)
def hit_rate(board: Board) -> Card:
    title, reads = _("Hit rate"), board.reads
    if not reads:
        return Card(title=title, note=_("No agent searched or asked for a context in this period."))
    hits, total = (sum(row[name] for row in reads.values()) for name in ("hits", "reads"))
    rates = [100 * reads[at]["hits"] / reads[at]["reads"] if at in reads else None for at in board.period.moments]
    note = _("%(hits)s of %(total)s reads scored %(score)s or more")
    return Card(
        title=title,
        figure=f"{hits / total:.0%}",
        note=note % {"hits": f"{hits:,}", "total": f"{total:,}", "score": statistics.HIT_SCORE},
        chart=line_chart(board.labels, [Series(title, "created", rates)], unit="%", top=100),
        link=reverse("admin:memories_trace_changelist") + "?finding=miss",
    )


@card(30)
def latency(board: Board) -> Card:
    title, reads = _("Read latency"), board.reads
    overall = statistics.latencies(board.actor, board.period)
    if not reads or not overall:
        return Card(title=title, note=_("No agent searched or asked for a context in this period."))
    series = [
        Series(label, tone, [reads[at]["latencies"][which] if at in reads else None for at in board.period.moments])
        for which, (label, tone) in enumerate([("p50", "corroborated"), ("p95", "pending")])
    ]
    return Card(
        title=title,
        figure=f"{overall[0]:,.0f} ms",
        note=_("at p50, and %(slow)s ms at p95") % {"slow": f"{overall[1]:,.0f}"},
        chart=line_chart(board.labels, series, unit=" ms"),
        link=reverse("admin:memories_trace_changelist"),
    )


@card(60)
def negative_feedback(board: Board) -> Card:
    title = _("Negative feedback")
    reports = statistics.reports_by_step(board.actor, board.period)
    if not reports:
        return Card(title=title, note=_("No memory was reported as wrong in this period."))
    series = Series(_("Reported as wrong"), "rejected", [reports.get(moment, 0) for moment in board.period.moments])
    return Card(
        title=title,
        figure=f"{sum(reports.values()):,}",
        note=_("in this period"),
        chart=bar_chart(board.labels, [series]),
        link=reverse("admin:memories_conflict_changelist") + "?type__exact=feedback",
    )


@card(70)
def context_shares(board: Board) -> Card:
    title = _("Context by section")
    totals = statistics.context_tokens(board.actor, board.period)
    tokens = {section: totals[section] for section in statistics.SECTIONS}
    if not any(tokens.values()):
        return Card(title=title, note=_("No context was built in this period."))
    share = tokens[HISTORY] / sum(tokens.values())
    counts = {"heavy": totals["heavy"], "total": totals["contexts"], "limit": f"{statistics.HEAVY_HISTORY:.0%}"}
    return Card(
        title=title,
        figure=f"{share:.0%}",
        note=_("is history; over %(limit)s in %(heavy)s of %(total)s contexts") % counts,
        chart=share_chart(tokens, SECTIONS),
        link=reverse("admin:memories_trace_changelist") + "?finding=history",
        warning=history_warning(share),
    )


def history_warning(share: float) -> str:
    if share <= statistics.HEAVY_HISTORY:
        return ""
    advice = _("History takes %(share)s of the context. A shorter window or a summary would leave room for memories.")
    return advice % {"share": f"{share:.0%}"}
