"""Searchable rows, as the caller hands them to an index."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

import numpy as np
from numpy.typing import NDArray

NO_ID = np.iinfo(np.int64).min


@dataclass(slots=True, kw_only=True)
class Entry:
    """A memory, or one passage of a message. Every integer must fit in a signed 64-bit word."""

    id: int
    """Unique in its index. The passages of one message have rising ids."""
    is_memory: bool
    analysis: bytes
    """From `analyse`."""
    time: datetime
    """When it was said or stated: aware, and in the speaker's own UTC offset where that is known."""
    vector: NDArray[np.floating] | None = None
    """Of unit length, and from the same model as the query's vector. None leaves the entry to keywords."""
    message: int | None = None
    """A passage's message, or a memory's first evidence. A memory shares that message's context."""
    session: int | None = None
    """A passage's session."""
    position: int = 0
    """Any number that orders the messages of a session. Gaps do not matter."""
    role: str = "user"
    """A passage's chat role."""
    source: str = "user"
    """A memory's source: system, user, tool or inferred."""
    confidence: float = 0.8
    importance: float = 0.5
    half_life_days: float | None = None
    """The namespace's half-life, if it has one: age then counts for much more than it does by default."""
    labels: tuple[int, ...] = ()
    """The caller's own numbers to filter by (namespace, expiry, …): as many in every entry. See `Index.labels`."""


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Entries with distinct ids, as a column for each field. Thousands of `Entry` objects are slow to build."""

    id: NDArray
    is_memory: NDArray
    analyses: bytes
    """One after the other."""
    analysis_bytes: NDArray
    seconds: NDArray
    """Since 1970."""
    utc_offset: NDArray
    """In seconds."""
    has_vector: NDArray
    vectors: NDArray
    """Of the entries that have one."""
    message: NDArray
    session: NDArray
    """Both are `NO_ID` for none."""
    position: NDArray
    voice: NDArray
    """A passage's role or a memory's source, in ASCII."""
    confidence: NDArray
    importance: NDArray
    half_life_days: NDArray
    """0 for none."""
    labels: NDArray

    def __len__(self) -> int:
        return len(self.id)

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> Self:
        """Of entries with one id, the last counts."""
        rows = list({entry.id: entry for entry in entries}.values())
        return cls(
            id=np.array([row.id for row in rows], dtype=np.int64),
            is_memory=np.array([row.is_memory for row in rows], dtype=bool),
            analyses=b"".join(row.analysis for row in rows),
            analysis_bytes=np.array([len(row.analysis) for row in rows], dtype=np.int64),
            seconds=np.array([row.time.timestamp() for row in rows]),
            utc_offset=np.array([(row.time.utcoffset() or timedelta()).total_seconds() for row in rows]),
            has_vector=np.array([row.vector is not None for row in rows], dtype=bool),
            vectors=_stacked([row.vector for row in rows if row.vector is not None]),
            message=np.array([NO_ID if row.message is None else row.message for row in rows], dtype=np.int64),
            session=np.array([NO_ID if row.session is None else row.session for row in rows], dtype=np.int64),
            position=np.array([row.position for row in rows]),
            voice=np.array([row.source if row.is_memory else row.role for row in rows], dtype=np.bytes_),
            confidence=np.array([row.confidence for row in rows]),
            importance=np.array([row.importance for row in rows]),
            half_life_days=np.array([row.half_life_days or 0 for row in rows]),
            labels=np.array([row.labels for row in rows], dtype=np.int64, ndmin=2)[: len(rows)],
        )


def _stacked(vectors: Sequence[NDArray]) -> NDArray[np.float32]:
    sizes = {len(vector) for vector in vectors}
    if len(sizes) > 1:
        raise ValueError(f"Vectors of different dimensions cannot share an index: {sorted(sizes)}.")
    return np.array(vectors, dtype=np.float32).reshape(len(vectors), max(sizes, default=0))
