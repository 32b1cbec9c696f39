"""A run's report as text for a terminal."""

from collections.abc import Iterator
from typing import Any

from evaluation.metrics import LEVELS

COLUMNS = ("hit@5", "recall@5", "recall@10", "hit@context")


def figure(metric: str, value: float, *, signed: bool = False) -> str:
    return f"{value:{'+' if signed else ''},.{0 if metric.endswith('_tokens') else 3}f}"


def interval(metric: str, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return "-"
    return f"[{figure(metric, low, signed=True)}, {figure(metric, high, signed=True)}]"


def as_text(report: dict[str, Any]) -> str:
    lines = [f"Users: {report['users']:,}. Messages: {report['messages']:,}. Failed cases: {report['failed']:,}."]
    lines += [*_categories(report), *_levels(report), *_comparison(report), *_failures(report)]
    lines += [f"Warning: {warning}" for warning in report["warnings"]]
    return "\n".join([*lines, *(["", f"Stored as the run {report['id']}."] if "id" in report else [])])


def _categories(report: dict[str, Any]) -> Iterator[str]:
    if columns := [name for name in COLUMNS if name in report]:
        yield "\n" + "".join(f"{name:>12}" for name in ("questions", *columns))
        for label, row in (("all", report), *report["categories"].items()):
            yield f"{row['questions']:>12,}" + "".join(f"{row[name]:>12.3f}" for name in columns) + f"  {label}"


def _levels(report: dict[str, Any]) -> Iterator[str]:
    for level, names in LEVELS.items():
        if measured := [name for name in names if name in report]:
            yield f"\n{level.replace('_', ' ').capitalize():<26}{'value':>10}{'checks':>10}"
            for name in measured:
                yield f"  {name:<24}{figure(name, report[name]):>10}{report['checks'][name]:>10,}"


def _comparison(report: dict[str, Any]) -> Iterator[str]:
    if "comparison" in report:
        yield f"\n{'Against the baseline':<26}{'change':>10}{'95% interval':>22}"
        for row in report["comparison"]:
            name = row["metric"]
            change, ends = figure(name, row["difference"], signed=True), interval(name, row["low"], row["high"])
            yield f"  {name:<24}{change:>10}{ends:>22}  {row['verdict']}"


def _failures(report: dict[str, Any]) -> Iterator[str]:
    for case in report.get("failures", []):
        yield f"\nFailed {', '.join(case['failed'])}: {case.get('subject', '')} ({case.get('user', '')})"
        for part in ("expected", "unwanted", "found"):
            yield from (f"  {part}: {' '.join(text.split())}" for text in case.get(part, []))
        yield from (f"  {part}: {' '.join(case[part].split())}" for part in ("context", "reply") if case.get(part))
