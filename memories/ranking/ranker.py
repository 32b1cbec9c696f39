"""Scores the eligible entries for a query and picks the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from memories.ranking.places import Place, places, strongest_first
from memories.ranking.pool import Candidates, Pool
from memories.ranking.reading import Read, read_best
from memories.ranking.signals import SHORTLIST, Shortlist, Signals, shortlist
from memories.ranking.similarity import SimilarityScale
from memories.ranking.weights import POLICY, Weights, fitted_weights, reading_weights

# A little of each result's lag behind the best always shows in its score, so that a lower place has a lower score.
_LAG_SHOWN = 0.05


@dataclass(frozen=True)
class Hit:
    origin: int
    """Which of the `candidates` holds the entry."""
    id: int
    score: float
    """From 0 to 1, falling along the results. An unrelated entry stays below about 0.3."""
    signals: dict[str, float]
    """Each signal's part. Their sum orders the results."""


def rank(
    candidates: Sequence[Candidates],
    *,
    query: str,
    vector: NDArray[np.floating] | None,
    now: datetime,
    limit: int,
    min_score: float = 0.0,
    scale: SimilarityScale | None = None,
    read: Read | None = None,
) -> list[Hit]:
    """The best `limit` eligible entries, best first.

    `vector` is the unit vector of `query_to_embed(query)`, and `scale` that of its model (by default, of
    the default model). Without a vector, the query's or its own, an entry must match a keyword to be a result.
    `now` dates "yesterday" and measures age. With `read`, a cross-encoder has a say in the order of the best results.

    A message takes one place, through its best passage, and none beside a memory drawn from it unless it says more
    about the query.
    """
    pool = Pool(candidates)
    if not pool.size:
        return []
    size = max(SHORTLIST, 3 * limit)
    listed = shortlist(pool, text=query, vector=vector, scale=scale or SimilarityScale(), now=now, size=size)
    if listed is None:
        return []
    weights = fitted_weights(with_vectors="meaning" in listed.learned)
    parts = weigh(listed, weights.signals)
    strength = np.sum(list(parts.values()), axis=0)
    results = places(pool, listed, strength)
    if read:
        for name, values in read_best(pool, listed, results, read).items():
            parts[name] = reading_weights()[name] * values
            strength += parts[name]
        results = strongest_first(results, strength)
    hits = []
    for place, score in zip(results[:limit], calibrate(listed, strength, results, weights).tolist(), strict=False):
        if score >= min_score:
            row = listed.rows[place.shown]
            signals = {name: float(part[place.scored]) for name, part in parts.items()} | {"repeat": place.penalty}
            shown = {name: part for name, part in signals.items() if part}
            hits.append(Hit(int(pool.origin[row]), int(pool["id"][row]), score, shown))
    return hits


def weigh(listed: Shortlist, weights: dict[str, float]) -> Signals:
    """Each signal's part in the strength of each shortlisted row."""
    every_weight = weights | POLICY
    return {name: every_weight[name] * values for name, values in (listed.learned | listed.policy).items()}


def calibration_inputs(listed: Shortlist, strength: NDArray, results: list[Place]) -> Signals:
    scored = [place.scored for place in results]
    inputs = {name: values[scored] for name, values in listed.evidence.items()}
    return inputs | {"lag": strength.max() - strength[scored], "bias": np.ones(len(scored))}


def calibrate(listed: Shortlist, strength: NDArray, results: list[Place], weights: Weights) -> NDArray:
    """Strength is relative to the other rows, so something is always strongest. A score says whether it is relevant."""
    inputs = calibration_inputs(listed, strength, results)
    odds = np.sum([weights.calibration[name] * values for name, values in inputs.items()], axis=0)
    # A result is at least as likely as any that it outranks.
    odds = np.maximum.accumulate(odds[::-1])[::-1]
    odds -= _LAG_SHOWN * (inputs["lag"] - [place.penalty for place in results])
    return np.minimum.accumulate(1 / (1 + np.exp(-np.clip(odds, -30, 30))))
