"""The geometry of the charts, in percent of their box. They are plain SVG, so they need no script or inline style."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django_stubs_ext import StrOrPromise

BAR_WIDTH = 0.7


@dataclass(frozen=True)
class Series:
    """`tone` names a colour in the style sheet. A value of None is a gap."""

    label: StrOrPromise
    tone: str
    values: Sequence[float | None]


def percent(share: float) -> str:
    return f"{share * 100:.2f}%"


def bar_chart(labels: Sequence[str], series: Sequence[Series]) -> SafeString:
    """Counts, stacked."""
    steps = len(labels)
    top = _round_up(max(sum(each.values[at] or 0 for each in series) for at in range(steps)))
    bars, stacked = [], [0.0] * steps
    for each in series:
        for at, value in enumerate(each.values):
            if value:
                stacked[at] += value
                box = ((at + (1 - BAR_WIDTH) / 2) / steps, 1 - stacked[at] / top, BAR_WIDTH / steps, value / top)
                title = f"{labels[at]} · {each.label}: {value:,.0f}"
                bars.append({"box": [percent(side) for side in box], "tone": each.tone, "title": title})
    return _plot(labels, series, top, "", bars=bars)


def line_chart(labels: Sequence[str], series: Sequence[Series], *, unit: str, top: float | None = None) -> SafeString:
    top = top or _round_up(max(value or 0 for each in series for value in each.values))
    points: list[dict[str, str]] = []
    lines = []
    for each in series:
        own = {
            at: {
                "x": percent((at + 0.5) / len(labels)),
                "y": percent(1 - value / top),
                "tone": each.tone,
                "title": f"{labels[at]} · {each.label}: {value:,.0f}{unit}",
            }
            for at, value in enumerate(each.values)
            if value is not None
        }
        points += own.values()
        lines += [(own[before], own[after]) for before, after in pairwise(own) if after == before + 1]
    return _plot(labels, series, top, unit, points=points, lines=lines)


def share_chart(amounts: Mapping[str, int], labels: Mapping[str, StrOrPromise]) -> SafeString:
    """One bar, divided. Each key of `amounts` is also its tone."""
    whole, before, parts = sum(amounts.values()), 0, []
    for name in labels:
        if amount := amounts.get(name):
            place = {"x": percent(before / whole), "width": percent(amount / whole), "share": f"{amount / whole:.0%}"}
            parts.append({**place, "tone": name, "label": labels[name], "amount": f"{amount:,}"})
            before += amount
    return render_to_string("admin/activity/shares.html", {"parts": parts})


def _plot(labels: Sequence[str], series: Sequence[Series], top: float, unit: str, **marks: Any) -> SafeString:
    context = {
        "ticks": [f"{top * part:,.0f}{unit}" for part in (1, 0.5, 0)],
        "labels": [labels[0], labels[len(labels) // 2], labels[-1]],
        "series": series,
    }
    return render_to_string("admin/activity/plot.html", context | marks)


def _round_up(value: float) -> float:
    """A top for the axis whose half is a round number too."""
    magnitude = 10 ** math.floor(math.log10(max(value, 1)))
    return float(next(step * magnitude for step in (2, 4, 6, 8, 10) if step * magnitude >= value))
