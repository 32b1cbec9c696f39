"""An immutable batch of entries: their columns, postings and vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
from numpy.typing import NDArray

from memories.ranking.analysis import COUNT_MASK, HEADER_WORDS, USAGE_MASK, WORD
from memories.ranking.entry import Batch

Columns = dict[str, NDArray]

# How far an entry's origin puts it below a stated fact, from 0 to 1.
STATED_DOUBT = 0.1
_SOURCE_DOUBT = {"system": 0.0, "user": STATED_DOUBT, "tool": 0.3, "inferred": 0.7}
_ROLE_DOUBT = {"user": STATED_DOUBT, "tool": 0.7}
_MOST_DOUBT = 1.0
_SECONDS_A_DAY = 86_400
_FIRST_DAY_OF_1970 = date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class Segment:
    columns: Columns
    words: NDArray[np.uint32]
    """Every term's word (hash and usage) of every row, sorted."""
    word_rows: NDArray[np.int32]
    vectors: NDArray[np.float32]
    """Zeros for a row that has none; no columns if no row has one."""

    @classmethod
    def build(cls, batch: Batch) -> Self:
        stream = np.frombuffer(batch.analyses, dtype=WORD)
        sizes = batch.analysis_bytes.astype(np.int64) // WORD.itemsize
        if (sizes < HEADER_WORDS).any():
            raise ValueError("An entry's analysis must come from analyse().")
        starts = np.cumsum(sizes) - sizes
        words = np.delete(stream, (starts[:, None] + np.arange(HEADER_WORDS)).ravel())
        rows = np.repeat(np.arange(len(batch), dtype=np.int32), sizes - HEADER_WORDS)
        columns = _columns(batch) | {
            "traits": stream[starts],
            "speaker": stream[starts + 1],
            "length": np.bincount(rows, words & COUNT_MASK, len(batch)).astype(np.float32),
        }
        return cls(columns, *_sorted_postings(words, rows), _vector_for_each(batch))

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


def _columns(batch: Batch) -> Columns:
    return {
        "id": batch.id.astype(np.int64),
        "is_memory": batch.is_memory.astype(bool),
        "has_vector": batch.has_vector.astype(bool),
        "message": batch.message.astype(np.int64),
        "session": batch.session.astype(np.int64),
        "position": batch.position.astype(np.int64),
        "seconds": batch.seconds.astype(np.float64),
        "day": ((batch.seconds + batch.utc_offset) // _SECONDS_A_DAY + _FIRST_DAY_OF_1970).astype(np.int32),
        "utc_offset": batch.utc_offset.astype(np.int32),
        "doubt": np.where(batch.is_memory, _doubt(batch.voice, _SOURCE_DOUBT), _doubt(batch.voice, _ROLE_DOUBT)),
        "confidence": batch.confidence.astype(np.float32),
        "importance": batch.importance.astype(np.float32),
        "half_life_days": batch.half_life_days.astype(np.float32),
        "labels": batch.labels.astype(np.int64),
    }


def _doubt(voices: NDArray, doubts: dict[str, float]) -> NDArray[np.float32]:
    named = [voices == voice.encode() for voice in doubts]
    return np.select(named, list(doubts.values()), _MOST_DOUBT).astype(np.float32)


def _sorted_postings(words: NDArray, rows: NDArray) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    # Sorting one packed array is several times faster than argsort.
    packed = np.sort(words.astype(np.uint64) << np.uint64(32) | rows.astype(np.uint64))
    return (packed >> np.uint64(32)).astype(np.uint32), packed.astype(np.int32)


def _vector_for_each(batch: Batch) -> NDArray[np.float32]:
    if len(batch) and batch.has_vector.all():
        return np.ascontiguousarray(batch.vectors, dtype=np.float32)
    vectors = np.zeros((len(batch), batch.vectors.shape[1] if len(batch.vectors) else 0), dtype=np.float32)
    if len(batch.vectors):
        vectors[batch.has_vector] = batch.vectors
    return vectors
