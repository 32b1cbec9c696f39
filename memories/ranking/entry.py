"""One searchable row, as the caller hands it to an index."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray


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
