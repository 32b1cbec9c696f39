"""Compares two runs on the checks that they share, with a paired bootstrap."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from evaluation.metrics import COSTS, FAULTS, METRICS, Scores

RESAMPLES = 2000
FEWEST_PAIRS = 5  # With fewer, a bootstrap's interval says nothing.
VERDICTS = ("better", "worse", "same", "unclear")

Keyed = Iterable[tuple[str, Scores]]


@dataclass(frozen=True)
class Difference:
    metric: str
    pairs: int
    baseline: float
    value: float
    difference: float
    low: float | None  # the ends of the difference's 95% interval
    high: float | None
    verdict: str


def compare(*, baseline: Keyed, run: Keyed) -> list[Difference]:
    """Checks with one key, such as the memories of one user, are drawn together."""
    before, after = _tallies(baseline), _tallies(run)
    shared = {metric: sorted(before[metric].keys() & after[metric].keys()) for metric in METRICS}
    return [
        _difference(metric, np.array([[*before[metric][key], *after[metric][key]] for key in keys]))
        for metric, keys in shared.items()
        if keys
    ]


def _tallies(checks: Keyed) -> dict[str, dict[str, tuple[float, int]]]:
    tallies: dict[str, dict[str, tuple[float, int]]] = defaultdict(dict)
    for key, scores in checks:
        for metric, score in scores.items():
            total, count = tallies[metric].get(key, (0.0, 0))
            tallies[metric][key] = (total + score, count + 1)
    return tallies


def _means(pairs: np.ndarray) -> tuple[float, float]:
    before, counted_before, after, counted_after = pairs.sum(axis=0).tolist()
    return before / counted_before, after / counted_after


def _difference(metric: str, pairs: np.ndarray) -> Difference:
    before, after = _means(pairs)
    low = high = None
    verdict = "same" if np.array_equal(pairs[:, :2], pairs[:, 2:]) else "unclear"
    if len(pairs) >= FEWEST_PAIRS:
        random = np.random.default_rng(0)
        draws = (_means(pairs[random.integers(len(pairs), size=len(pairs))]) for _ in range(RESAMPLES))
        low, high = np.percentile([new - old for old, new in draws], [2.5, 97.5]).round(4).tolist()
        if low > 0 or high < 0:
            verdict = "better" if (low > 0) != (metric in FAULTS | COSTS) else "worse"
    return Difference(
        metric, len(pairs), round(before, 4), round(after, 4), round(after - before, 4), low, high, verdict
    )
