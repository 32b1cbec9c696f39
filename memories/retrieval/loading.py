"""Reads an owner's search entries from PostgreSQL into the form that ranking takes.

Each comes as bytes that numpy reads as columns, since building objects would take most of a first search.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from functools import cache
from itertools import compress
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memories.models import SearchEntry, Status
from memories.providers.embedder import Vectors
from memories.ranking import NO_ID, Batch
from tenants.statements import select_values

NEVER = np.iinfo(np.int64).max
ANY_SESSION = 0
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_POSTGRES_EPOCH = (datetime(2000, 1, 1, tzinfo=UTC) - _UNIX_EPOCH) // _MICROSECOND
_HALFVEC_HEADER_WORDS = 2
_VECTORS_PER_STEP = 512

_KEPT = f"analysis <> '' AND status <> '{Status.PENDING}'"
_FIELDS = {
    "id": ("2>i8", "coalesce(memory_id, message_id)"),
    "namespace": ("2>i8", "namespace_id"),
    "is_memory": ("?", "memory_id IS NOT NULL"),
    "kept": ("?", _KEPT),
    "active": ("?", f"status = '{Status.ACTIVE}'"),
    "embedded": ("?", "model <> ''"),
    "start": (">i4", "start"),
    "end": (">i4", '"end"'),
    "position": (">i4", "position"),
    "utc_offset_minutes": (">i2", "utc_offset_minutes"),
    "voice": ("S16", "voice::char(16)"),
    "session": (">i8", f"coalesce(session_key, '{NO_ID}')"),
    "evidence": (">i8", f"coalesce(evidence_key, '{NO_ID}')"),
    "confidence": (">f8", "coalesce(confidence, 0.8)"),
    "importance": (">f8", "coalesce(importance, 0.5)"),
    "said_at": (">i8", "said_at"),
    "valid_from": (">i8", "coalesce(valid_from, said_at)"),
    "valid_to": (">i8", "coalesce(valid_to, 'infinity')"),
    "expires_at": (">i8", "coalesce(expires_at, 'infinity')"),
}
# A record's binary form: the count of its fields, then for each its type and size, and its value. None may be null.
_RECORD = np.dtype(
    [("", "V4"), *(part for name, (layout, _) in _FIELDS.items() for part in (("", "V8"), (name, layout)))]
)


class Label(IntEnum):
    """The places in `Entry.labels`. Rows are named by `index_key`, and times are in `microseconds`."""

    ROW = 0  # the memory or message
    ROW_PREFIX = 1  # the other half of its id
    START = 2
    END = 3
    NAMESPACE = 4
    ONLY_SESSION = 5
    CURRENT_UNTIL = 6  # 0 unless it is active
    HELD_FROM = 7
    HELD_UNTIL = 8
    EMBEDDED = 9  # by any model


@dataclass(frozen=True)
class Changes:
    entries: Batch
    removed: list[int]
    half_lives: dict[int, int | None]
    """Those that went into the entries, by namespace."""


def microseconds(time: datetime) -> int:
    return (time - _UNIX_EPOCH) // _MICROSECOND


def row_id(*, prefix: int, key: int) -> UUID:
    return UUID(bytes=prefix.to_bytes(8, signed=True) + key.to_bytes(8, signed=True))


def load_changes(
    *, owner_id: UUID | None, after: int, space: tuple[str, int], half_lives: Mapping[int, int | None]
) -> Changes:
    """The entries written since a version. Only vectors of this `space` (model and size) are read."""
    found = select_values(
        _statement(shared=owner_id is None), owner=owner_id, after=after, model=space[0], size=space[1]
    )
    written = np.frombuffer(b"".join([record for record, _, _ in found]), dtype=_RECORD)
    rows, kept = written[written["kept"]], list(compress(found, written["kept"].tolist()))
    is_memory, key, namespace = rows["is_memory"], rows["id"][:, 1], rows["namespace"][:, 1]
    used = {each: half_lives.get(each) for each in np.unique(namespace[is_memory]).tolist()}
    half_life_days = np.zeros(len(rows))
    for each, days in used.items():
        half_life_days[is_memory & (namespace == each)] = days or 0
    entries = Batch(
        id=key + rows["start"],
        is_memory=is_memory,
        analyses=b"".join([analysis for _, analysis, _ in kept]),
        analysis_bytes=np.array([len(analysis) for _, analysis, _ in kept]),
        seconds=_since_1970(rows["said_at"]) / 1e6,
        utc_offset=np.where(is_memory, 0, 60 * rows["utc_offset_minutes"].astype(np.int32)),
        has_vector=np.array([vector is not None for _, _, vector in kept], dtype=bool),
        vectors=_unpack([vector for _, _, vector in kept if vector], dimensions=space[1]),
        message=np.where(is_memory, rows["evidence"], key),
        session=np.where(is_memory, NO_ID, rows["session"]),
        position=np.where(is_memory, 0, rows["position"]),
        voice=np.strings.rstrip(rows["voice"]),
        confidence=rows["confidence"],
        importance=rows["importance"],
        half_life_days=half_life_days,
        labels=_labels(rows),
    )
    return Changes(entries, written["id"][~written["kept"], 1].tolist(), used)


@cache
def _statement(*, shared: bool) -> str:
    return f"""SELECT record_send(ROW({", ".join(sql for _, sql in _FIELDS.values())})), analysis,
            CASE WHEN model = %(model)s AND vector_dims(vector) = %(size)s THEN halfvec_send(vector) END
        FROM {SearchEntry._meta.db_table}
        WHERE user_id {"IS NULL" if shared else "= %(owner)s"} AND tenant_id = %(tenant)s AND version > %(after)s"""


def _labels(rows: NDArray) -> NDArray[np.int64]:
    is_memory, expiry = rows["is_memory"], _since_1970(rows["expires_at"])
    labels = np.empty((len(rows), len(Label)), dtype=np.int64)
    for label, values in {
        Label.ROW: rows["id"][:, 1],
        Label.ROW_PREFIX: rows["id"][:, 0],
        Label.START: rows["start"],
        Label.END: rows["end"],
        Label.NAMESPACE: rows["namespace"][:, 1],
        Label.ONLY_SESSION: np.where(is_memory & (rows["session"] != NO_ID), rows["session"], ANY_SESSION),
        Label.CURRENT_UNTIL: np.where(is_memory & ~rows["active"], 0, expiry),
        Label.HELD_FROM: _since_1970(rows["valid_from"]),
        Label.HELD_UNTIL: np.minimum(expiry, _since_1970(rows["valid_to"])),
        Label.EMBEDDED: rows["embedded"],
    }.items():
        labels[:, label] = values
    return labels


def _since_1970(times: NDArray) -> NDArray[np.int64]:
    """Infinity becomes `NEVER`."""
    return np.minimum(times, NEVER - _POSTGRES_EPOCH) + _POSTGRES_EPOCH


def _unpack(halfvecs: Sequence[bytes], *, dimensions: int) -> Vectors:
    vectors = np.empty((len(halfvecs), dimensions), dtype=np.float32)
    for start in range(0, len(halfvecs), _VECTORS_PER_STEP):  # In steps, to spare a second copy of them all.
        step = halfvecs[start : start + _VECTORS_PER_STEP]
        halves = np.frombuffer(b"".join(step), dtype=">f2").reshape(len(step), _HALFVEC_HEADER_WORDS + dimensions)
        vectors[start : start + len(step)] = halves[:, _HALFVEC_HEADER_WORDS:]
    return vectors
