"""What a trace's page shows: the ranking, signal by signal, and the context."""

import json
from collections.abc import Mapping
from typing import Any

from memories.admin.activity_labels import SECTIONS, SIGNALS, stages
from memories.admin.charts import percent, share_chart
from memories.admin.dashboard.traffic import history_warning
from memories.admin.labels import reason_label
from memories.admin.statements import status_of
from memories.models import Status, Trace, TraceKind
from memories.prompt.budget import HISTORY
from memories.retrieval.activity import PLAYGROUND
from memories.retrieval.replay import Replayed, replay
from tenants.actors import Actor

LEADING_SIGNALS = 3
SMALLEST_SIGNAL = 0.005


def describe_trace(actor: Actor, trace: Trace) -> dict[str, Any]:
    listed = [{"type": "memory", "id": str(id)} for id in trace.memory_ids] if trace.kind == TraceKind.READ else []
    entries = [
        entry for entry in (*listed, *trace.served, *trace.left_out) if entry["type"] in ("memory", "message", "turn")
    ]
    # One scale for all the bars, so that results can be compared.
    scale = max((abs(part) for entry in entries for part in entry.get("signals", {}).values()), default=1)
    rows = [_row(replayed, scale) for replayed in replay(actor, entries)]
    ranked = [row for row in rows if "score" in row["entry"]]
    if trace.kind == TraceKind.CONTEXT:
        ranked.sort(key=lambda row: -row["entry"]["score"])
    tokens = sum(trace.shares.values())
    options = {name: value for name, value in trace.options.items() if value and name != PLAYGROUND}
    return {
        "trace": trace,
        "from_playground": PLAYGROUND in trace.options,
        "ranked": ranked,
        "unranked": [row for row in rows if "score" not in row["entry"] and row["entry"]["type"] != "turn"],
        "turns": [row for row in rows if row["entry"]["type"] == "turn"],
        "tokens": tokens,
        "shares": share_chart(trace.shares, SECTIONS),
        "scrubbed": not trace.prompt and tokens > trace.shares.get(HISTORY, 0),
        "warnings": list(filter(None, [*trace.warnings, tokens and history_warning(trace.shares[HISTORY] / tokens)])),
        "stages": stages(trace.timings),
        "options": " · ".join(f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in options.items()),
    }


def _row(replayed: Replayed, scale: float) -> dict[str, Any]:
    entry, status = replayed.entry, replayed.memory and status_of(replayed.memory)
    signals = _signals(entry.get("signals", {}), scale)
    return {
        **vars(replayed),
        "corrected": replayed.corrected_since,
        "status": status.label if status and status != Status.ACTIVE else "",
        "section": SECTIONS.get(entry.get("section", "")),
        "left_out": reason_label(entry["reason"]) if "reason" in entry else "",
        "signals": signals,
        "leading": signals[:LEADING_SIGNALS],
        "strength": f"{sum(entry.get('signals', {}).values()):+.2f}",
    }


def _signals(parts: Mapping[str, float], scale: float) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "label": SIGNALS.get(name, name),
            "value": f"{part:+.2f}",
            "width": percent(abs(part) / scale),
            "tone": "created" if part > 0 else "rejected",
        }
        for name, part in sorted(parts.items(), key=lambda signal: -signal[1])
        if abs(part) >= SMALLEST_SIGNAL
    ]
