"""Signals from the rare words that rows share with each other, rather than with the query."""

import numpy as np
from numpy.typing import NDArray

from memories.ranking.keywords import rarity
from memories.ranking.pool import Pool

# A term in more rows than this is neither news nor a link, and skipping it bounds the work.
_MOST_HOLDERS = 150
_SEEDS = 8
_LENGTH_PADDING = 3


class Links:
    """Its results are complete only for the rows that it was made for."""

    def __init__(self, pool: Pool, rows: NDArray[np.intp]) -> None:
        self._pool = pool
        self._terms, self._places, self._holders = pool.rare_postings(rows, most=_MOST_HOLDERS)

    def novelty(self) -> NDArray:
        """The share of a row's words that no earlier message has."""
        pool = self._pool
        said = np.where(pool["is_memory"][self._holders], np.inf, pool["seconds"][self._holders])
        first = np.full(len(self._terms), np.inf)
        np.minimum.at(first, self._places, said)
        return np.bincount(self._holders, said == first[self._places], pool.size) / (pool["length"] + _LENGTH_PADDING)

    def second_hop(
        self, rows: NDArray[np.intp], strength: NDArray, *, query_terms: NDArray[np.uint32], told_in: NDArray[np.intp]
    ) -> NDArray:
        """How much each of `rows` shares with the strongest of the others, beyond the query's own words.

        "My phone is a Fairphone" leads from "How is my phone?" to "The Fairphone's battery is poor". A memory and
        the passage that it was `told_in` lend each other nothing, or each would gain by its words that miss the query.
        """
        pool = self._pool
        best = np.argsort(-strength, kind="stable")[:_SEEDS]
        seeds = np.zeros(pool.size)
        seeds[rows[best]] = np.exp(strength[best] - strength[best[0]])
        own = seeds[self._holders] / seeds.sum()
        worth = rarity(np.bincount(self._places, minlength=len(self._terms)), pool.size) ** 2
        worth[np.isin(self._terms, query_terms)] = 0
        from_others = np.bincount(self._places, own, len(self._terms))[self._places].astype(float)
        sources = told_in[self._holders]
        seeded = np.isin(sources, told_in[rows[best]])
        _, pairs = np.unique(self._places[seeded] * pool.size + sources[seeded], return_inverse=True)
        from_others[seeded] -= np.bincount(pairs, own[seeded])[pairs]
        lent = from_others * worth[self._places]
        shared = np.bincount(self._holders, lent, pool.size)[rows] / np.sqrt(pool["length"][rows] + _LENGTH_PADDING)
        return shared / max(float(shared.max()), 1.0)
