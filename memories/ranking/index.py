"""One owner's entries in memory, without their text."""

import copy
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from memories.ranking.analysis import USAGE_MASK
from memories.ranking.entry import Batch, Entry
from memories.ranking.segment import Columns, Segment

_MOST_DEAD_SHARE = 0.25


class Index:
    """An immutable snapshot, so any number of threads may read it while another makes its successor.

    `updated` shares the vectors and postings with the old snapshot: new entries go into a small segment, and removed
    ones are only marked. Segments are merged as they grow, which keeps their number logarithmic.

    A row is a place in `ids`, `is_memory`, `labels` and a mask. Rows differ between snapshots, and may include removed
    entries, which no mask can bring back.
    """

    def __init__(self, entries: Iterable[Entry] | Batch = ()) -> None:
        segment = Segment.build(_batch(entries))
        self._assemble([segment], [np.ones(len(segment), dtype=bool)])

    def updated(self, *, upsert: Iterable[Entry] | Batch = (), remove: Iterable[int] = ()) -> "Index":
        """A new snapshot without the ids in `remove`, and with `upsert` added or put in place of the same ids."""
        added = Segment.build(_batch(upsert))
        if self.dimensions and added.vectors.shape[1] not in (0, self.dimensions):
            raise ValueError(f"This index holds vectors of {self.dimensions} dimensions, not {added.vectors.shape[1]}.")
        gone = np.concatenate([np.fromiter(remove, dtype=np.int64), added.columns["id"]])
        alive = self.alive & ~np.isin(self.ids, gone)
        kept = [alive[start : start + len(segment)] for start, segment in self._placed_segments()]
        successor = copy.copy(self)
        successor._assemble(*_compacted([*self._segments, added], [*kept, np.ones(len(added), dtype=bool)]))
        return successor

    def __len__(self) -> int:
        return int(np.count_nonzero(self.alive))

    @property
    def nbytes(self) -> int:
        arrays = (*self.columns.values(), self.alive, self.order)
        return sum(segment.nbytes for segment in self._segments) + sum(array.nbytes for array in arrays)

    @property
    def dimensions(self) -> int:
        """The size of its vectors; 0 if it has none."""
        return max(segment.vectors.shape[1] for segment in self._segments)

    @property
    def ids(self) -> NDArray[np.int64]:
        return self.columns["id"]

    @property
    def is_memory(self) -> NDArray[np.bool_]:
        return self.columns["is_memory"]

    def labels(self, place: int) -> NDArray[np.int64]:
        """Each row's `Entry.labels[place]`, to build a mask from: `index.labels(0) == namespace_id`."""
        return self.columns["labels"][:, place] if len(self.ids) else self.ids

    def mask(self, ids: Iterable[int]) -> NDArray[np.bool_]:
        """A mask of the rows with these ids."""
        return np.isin(self.ids, np.fromiter(ids, dtype=np.int64))

    def postings(self, term: int) -> Iterator[tuple[NDArray, NDArray]]:
        """Batches of the rows that hold a hashed term, with how each uses it."""
        for start, segment in self._placed_segments():
            rows, usage = segment.postings(term)
            if len(rows):
                yield rows + start, usage

    def terms_of(self, rows: NDArray[np.intp]) -> NDArray[np.uint32]:
        """The hashed terms of some rows, with repeats."""
        wanted = np.zeros(len(self.ids), dtype=bool)
        wanted[rows] = True
        words = [s.words[wanted[start:].take(s.word_rows)] for start, s in self._placed_segments()]
        return np.concatenate(words) & ~np.uint32(USAGE_MASK)

    def holders(self, terms: NDArray[np.uint32], *, most: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Pairs of a place in `terms` and a row that holds that term, for the terms that at most `most` rows hold."""
        spans = [segment.spans(terms) for segment in self._segments]
        rare = sum(sizes for _, sizes in spans) <= most
        places, rows = [], []
        for (start, segment), (firsts, all_sizes) in zip(self._placed_segments(), spans, strict=True):
            sizes = all_sizes * rare
            places.append(np.repeat(np.arange(len(terms)), sizes))
            at = np.arange(sizes.sum()) + np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes)
            rows.append(segment.word_rows[at] + start)
        return np.concatenate(places), np.concatenate(rows)

    def similarities(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each row's cosine to a unit vector; 0 for a row without a vector."""
        if self.dimensions not in (0, len(vector)):
            raise ValueError(f"This index holds vectors of {self.dimensions} dimensions, not {len(vector)}.")
        return np.concatenate(
            [s.vectors @ vector if s.vectors.shape[1] else np.zeros(len(s), dtype=np.float32) for s in self._segments]
        )

    def _placed_segments(self) -> Iterator[tuple[int, Segment]]:
        start = 0
        for segment in self._segments:
            yield start, segment
            start += len(segment)

    def _assemble(self, segments: Sequence[Segment], kept: Sequence[NDArray[np.bool_]]) -> None:
        self._segments = tuple(segments)
        self.alive = np.concatenate(kept)
        self.columns: Columns = {
            name: np.concatenate([segment.columns[name] for segment in segments]) for name in segments[0].columns
        }
        order = np.lexsort([self.columns[name] for name in ("id", "position", "session", "is_memory")])
        # Live rows: the passages as they were said, session by session, and then the memories.
        self.order = order[self.alive[order]]


def _batch(entries: Iterable[Entry] | Batch) -> Batch:
    return entries if isinstance(entries, Batch) else Batch.of(entries)


def _compacted(segments: list[Segment], kept: list[NDArray]) -> tuple[list[Segment], list[NDArray]]:
    """Merge each segment into the one before it once it is half as large, and rewrite those that are much removed."""
    stack: list[tuple[Segment, NDArray]] = []
    for segment, keep in zip(segments, kept, strict=True):
        if not keep.any():
            continue
        group = [(segment, keep)]
        while stack and 2 * sum(len(member) for member, _ in group) >= len(stack[-1][0]):
            group.insert(0, stack.pop())
        if len(group) > 1 or 1 - keep.mean() > _MOST_DEAD_SHARE:
            segment = Segment.merge([member for member, _ in group], [mask for _, mask in group])
            keep = np.ones(len(segment), dtype=bool)
        stack.append((segment, keep))
    stack = stack or [(Segment.build(Batch.of([])), np.ones(0, dtype=bool))]
    return [segment for segment, _ in stack], [keep for _, keep in stack]
