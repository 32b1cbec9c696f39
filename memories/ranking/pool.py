"""The eligible rows of several indexes as one collection, so that their scores are comparable."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memories.ranking.entry import NO_ID
from memories.ranking.index import Index


@dataclass(frozen=True)
class Candidates:
    """An index and a mask of the rows that may be searched (None: all). The rest lend no context or statistics."""

    index: Index
    eligible: NDArray[np.bool_] | None = None

    def rows(self) -> NDArray[np.intp]:
        order = self.index.order
        if self.eligible is None:
            return order
        if self.eligible.shape != self.index.ids.shape or self.eligible.dtype != bool:
            raise ValueError("A mask needs one boolean for each row of the snapshot that it is used with.")
        return order[self.eligible[order]]


class Pool:
    """Rows run index by index: passages in the order said, then memories. `pool[name]` is a column."""

    def __init__(self, candidates: Sequence[Candidates]) -> None:
        self._parts = [(part.index, part.rows()) for part in candidates]
        sizes = [len(rows) for _, rows in self._parts]
        self.size = sum(sizes)
        self.origin = np.repeat(np.arange(len(sizes)), sizes)
        self._columns: dict[str, NDArray] = {}

    def __getitem__(self, name: str) -> NDArray:
        if name not in self._columns:
            self._columns[name] = np.concatenate([index.columns[name][rows] for index, rows in self._parts])
        return self._columns[name]

    def speakers(self) -> set[int]:
        return set(np.unique(self["speaker"]).tolist()) - {0}

    def similarities(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.concatenate([index.similarities(vector)[rows] for index, rows in self._parts])

    def term_usage(self, terms: Sequence[int]) -> NDArray[np.uint8]:
        """How each row uses each hashed term (first axis): the low bits of its word, or 0."""
        blocks = []
        for index, rows in self._parts:
            block = np.zeros((len(terms), len(index.ids)), dtype=np.uint8)
            for place, term in enumerate(terms):
                for holders, usage in index.postings(term):
                    block[place, holders] = usage
            blocks.append(block.take(rows, axis=1))
        return np.concatenate(blocks, axis=1)

    def rare_postings(self, rows: NDArray[np.intp], *, most: int) -> tuple[NDArray, NDArray, NDArray]:
        """The terms of some rows, and pairs of a place in them and a row with that term, for the rare terms only."""
        chosen = np.zeros(self.size, dtype=bool)
        chosen[rows] = True
        own = [self.origin == origin for origin in range(len(self._parts))]
        parts = list(zip(self._parts, own, strict=True))
        terms = np.unique(np.concatenate([index.terms_of(kept[chosen[mine]]) for (index, kept), mine in parts]))
        places, holders = [], []
        for (index, kept), mine in parts:
            pooled = np.full(len(index.ids), -1)
            pooled[kept] = np.flatnonzero(mine)
            term_places, index_rows = index.holders(terms, most=most)
            eligible = pooled[index_rows] >= 0
            places.append(term_places[eligible])
            holders.append(pooled[index_rows[eligible]])
        return terms, np.concatenate(places), np.concatenate(holders)

    def evidence_rows(self) -> NDArray[np.intp]:
        """For a memory, the first passage of its evidence if that is in the pool; otherwise the row itself."""
        rows = np.arange(self.size)
        for origin in range(len(self._parts)):
            linked = (self.origin == origin) & (self["message"] != NO_ID)
            passages, memories = np.flatnonzero(linked & ~self["is_memory"]), np.flatnonzero(linked & self["is_memory"])
            if len(passages) and len(memories):
                passages = passages[np.argsort(self["message"][passages], kind="stable")]
                wanted = self["message"][memories]
                found = passages.take(self["message"][passages].searchsorted(wanted), mode="clip")
                rows[memories] = np.where(self["message"][found] == wanted, found, memories)
        return rows
