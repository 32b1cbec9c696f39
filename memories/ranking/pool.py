"""The eligible rows of several indexes as one collection, so that their scores are comparable."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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

    def similarities(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.concatenate([index.similarities(vector)[rows] for index, rows in self._parts])

    def term_counts(self, terms: Sequence[int]) -> NDArray[np.float32]:
        """How often each hashed term (first axis) occurs in each row."""
        blocks = []
        for index, rows in self._parts:
            block = np.zeros((len(terms), len(index.ids)), dtype=np.float32)
            for place, term in enumerate(terms):
                for holders, counts in index.postings(term):
                    block[place, holders] = counts
            blocks.append(block[:, rows])
        return np.concatenate(blocks, axis=1)
