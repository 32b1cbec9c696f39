"""An immutable batch of entries: their columns, postings and vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

import numpy as np
from numpy.typing import NDArray

from memories.ranking.analysis import COUNT_MASK, HEADER_WORDS, USAGE_MASK, WORD
from memories.ranking.entry import Entry

Columns = dict[str, NDArray]
NO_ID = np.iinfo(np.int64).min

# How far an entry's origin puts it below a stated fact, from 0 to 1.
STATED_DOUBT = 0.1
_SOURCE_DOUBT = {"system": 0.0, "user": STATED_DOUBT, "tool": 0.3, "inferred": 0.7}
_ROLE_DOUBT = {"user": STATED_DOUBT, "tool": 0.7}
_MOST_DOUBT = 1.0


@dataclass(frozen=True)
class Segment:
    columns: Columns
    words: NDArray[np.uint32]
    """Every term's word (hash and usage) of every row, sorted."""
    word_rows: NDArray[np.int32]
    vectors: NDArray[np.float32]
    """Zeros for a row that has none; no columns if no row has one."""

    @classmethod
    def build(cls, entries: Sequence[Entry]) -> Self:
        stream = np.frombuffer(b"".join([entry.analysis for entry in entries]), dtype=WORD)
        sizes = np.array([len(entry.analysis) // WORD.itemsize for entry in entries], dtype=np.int64)
        if (sizes < HEADER_WORDS).any():
            raise ValueError("An entry's analysis must come from analyse().")
        starts = np.cumsum(sizes) - sizes
        words = np.delete(stream, (starts[:, None] + np.arange(HEADER_WORDS)).ravel())
        rows = np.repeat(np.arange(len(entries), dtype=np.int32), sizes - HEADER_WORDS)
        columns = _columns(entries) | {
            "traits": stream[starts],
            "speaker": stream[starts + 1],
            "length": np.bincount(rows, words & COUNT_MASK, len(entries)).astype(np.float32),
        }
        return cls(columns, *_sorted_postings(words, rows), _stack([entry.vector for entry in entries]))

    @classmethod
    def merge(cls, segments: Sequence["Segment"], kept: Sequence[NDArray[np.bool_]]) -> Self:
        """One segment of the rows that `kept` marks."""
        pairs = list(zip(segments, kept, strict=True))
        columns = {name: np.concatenate([s.columns[name][keep] for s, keep in pairs]) for name in segments[0].columns}
        vectors = np.zeros((len(columns["id"]), max(s.vectors.shape[1] for s in segments)), dtype=np.float32)
        words, rows, start = [], [], 0
        for segment, keep in pairs:
            live = keep[segment.word_rows]
            words.append(segment.words[live])
            rows.append((start + np.cumsum(keep) - 1)[segment.word_rows[live]])
            end = start + int(keep.sum())
            vectors[start:end, : segment.vectors.shape[1]] = segment.vectors[keep]
            start = end
        return cls(columns, *_sorted_postings(np.concatenate(words), np.concatenate(rows)), vectors)

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self.columns.values(), self.words, self.word_rows, self.vectors))

    def postings(self, term: int) -> tuple[NDArray[np.int32], NDArray]:
        """The rows that hold a hashed term, and how each uses it."""
        start = self.words.searchsorted(np.uint32(term))
        end = self.words.searchsorted(np.uint32(term | USAGE_MASK), side="right")
        return self.word_rows[start:end], self.words[start:end] & USAGE_MASK

    def spans(self, terms: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Where each hashed term's postings start in `word_rows`, and how many they are."""
        starts = self.words.searchsorted(terms)
        return starts, self.words.searchsorted(terms | np.uint32(USAGE_MASK), side="right") - starts


def _columns(entries: Sequence[Entry]) -> Columns:
    seconds = np.array([entry.time.timestamp() for entry in entries], dtype=np.float64)
    return {
        "id": np.array([entry.id for entry in entries], dtype=np.int64),
        "is_memory": np.array([entry.is_memory for entry in entries], dtype=bool),
        "has_vector": np.array([entry.vector is not None for entry in entries], dtype=bool),
        "message": np.array([NO_ID if e.message is None else e.message for e in entries], dtype=np.int64),
        "session": np.array([NO_ID if e.session is None else e.session for e in entries], dtype=np.int64),
        "position": np.array([entry.position for entry in entries], dtype=np.int64),
        "seconds": seconds,
        "day": np.array([entry.time.toordinal() for entry in entries], dtype=np.int32),
        "utc_offset": np.array([(e.time.utcoffset() or timedelta()).total_seconds() for e in entries], dtype=np.int32),
        "doubt": np.array([_doubt(entry) for entry in entries], dtype=np.float32),
        "confidence": np.array([entry.confidence for entry in entries], dtype=np.float32),
        "importance": np.array([entry.importance for entry in entries], dtype=np.float32),
        "half_life_days": np.array([entry.half_life_days or 0 for entry in entries], dtype=np.float32),
        "labels": np.array([entry.labels for entry in entries], dtype=np.int64, ndmin=2)[: len(entries)],
    }


def _doubt(entry: Entry) -> float:
    if entry.is_memory:
        return _SOURCE_DOUBT.get(entry.source, _MOST_DOUBT)
    return _ROLE_DOUBT.get(entry.role, _MOST_DOUBT)


def _sorted_postings(words: NDArray, rows: NDArray) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    # Sorting one packed array is several times faster than argsort.
    packed = np.sort(words.astype(np.uint64) << np.uint64(32) | rows.astype(np.uint64))
    return (packed >> np.uint64(32)).astype(np.uint32), packed.astype(np.int32)


def _stack(vectors: Sequence[NDArray | None]) -> NDArray[np.float32]:
    sizes = {len(vector) for vector in vectors if vector is not None}
    if len(sizes) > 1:
        raise ValueError(f"Vectors of different dimensions cannot share an index: {sorted(sizes)}.")
    blank = np.zeros(max(sizes, default=0), dtype=np.float32)
    rows = [blank if vector is None else vector for vector in vectors]
    return np.array(rows, dtype=np.float32).reshape(len(vectors), len(blank))
