"""Scores the eligible entries for a query and picks the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from memories.language.terms import terms
from memories.ranking.analysis import term_hash
from memories.ranking.pool import Candidates, Pool
from memories.ranking.segment import NO_ID
from memories.ranking.similarity import SimilarityScale


@dataclass(frozen=True)
class Hit:
    origin: int
    """Which of the `candidates` holds the entry."""
    id: int
    score: float
    """From 0 to 1, falling along the results. An unrelated entry stays below about 0.3."""
    signals: dict[str, float]
    """Each signal's part, in log-odds."""


def rank(
    candidates: Sequence[Candidates],
    *,
    query: str,
    vector: NDArray[np.floating] | None,
    now: datetime,
    limit: int,
    min_score: float = 0.0,
    scale: SimilarityScale | None = None,
) -> list[Hit]:
    """The best `limit` eligible entries, best first.

    `vector` is the unit vector of `query_to_embed(query, candidates)`, and `scale` that of its model (by default, of
    the default model). Without a vector, the query's or its own, an entry must match a keyword to be a result.
    `now` dates "yesterday" and measures age.

    A message takes one place, through its best passage, and none beside a memory drawn from it unless it says more
    about the query.
    """
    pool = Pool(candidates) if candidates else None
    if not pool or not pool.size:
        return []
    scale = scale or SimilarityScale()
    counts = pool.term_counts(sorted({term_hash(term) for term in terms(query)}))
    idf = np.log1p((pool.size + 1) / ((counts > 0).sum(axis=1) + 0.5))
    norm = 0.5 + 0.5 * pool["length"] / max(pool["length"].mean(), 1)
    keywords = idf @ (counts * 2.2 / (counts + 1.2 * norm)) / max(idf.sum(), 1e-6)
    found = keywords > 0
    parts = {"keywords": 4 * keywords, "trust": -pool["doubt"], "memory": 0.3 * pool["is_memory"]}
    if vector is not None:
        cosines = pool.similarities(np.asarray(vector, dtype=np.float32))
        parts["meaning"] = 3 * pool["has_vector"] * (cosines - scale.unrelated) / (scale.related - scale.unrelated)
        found |= pool["has_vector"]
    scores = 1 / (1 + np.exp(2.5 - sum(parts.values())))
    hits: list[Hit] = []
    seen = set()
    for row in np.argsort(-scores, kind="stable"):
        if len(hits) >= limit or scores[row] < min_score:
            break
        message = (pool.origin[row], pool["message"][row])
        if found[row] and (pool["is_memory"][row] or message[1] == NO_ID or message not in seen):
            seen.add(message)
            signals = {name: float(part[row]) for name, part in parts.items()}
            hits.append(Hit(int(pool.origin[row]), int(pool["id"][row]), float(scores[row]), signals))
    return hits
