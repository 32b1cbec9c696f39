"""Reads an owner's search entries from PostgreSQL into the form that ranking takes."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from enum import IntEnum
from functools import cache
from typing import Any
from uuid import UUID

import numpy as np
import psycopg
from django.db import connection
from psycopg.rows import namedtuple_row

from memories.models import SearchEntry, Status
from memories.providers.embedder import Vectors
from memories.ranking import Entry
from tenants.scope import current_tenant_id

NEVER = np.iinfo(np.int64).max
ANY_SESSION = 0
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_HALFVEC_HEADER = 4
# Looking a half up by its bytes is quicker than converting it.
_HALF_FLOATS = np.arange(2**16, dtype=np.uint16).view(">f2").astype(np.float32)
_HALVES_OF_TWO_IDS = struct.Struct(">qqqq")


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


@dataclass
class Changes:
    entries: list[Entry] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    half_lives: dict[int, int | None] = field(default_factory=dict)
    """Those that went into the entries, by namespace."""


def microseconds(time: datetime) -> int:
    return (time - _UNIX_EPOCH) // _MICROSECOND


def row_id(*, prefix: int, key: int) -> UUID:
    return UUID(bytes=prefix.to_bytes(8, signed=True) + key.to_bytes(8, signed=True))


def load_changes(
    *, owner_id: UUID | None, after: int, space: tuple[str, int], half_lives: Mapping[int, int | None]
) -> Changes:
    """The entries written since a version. Only vectors of this `space` (model and size) are read."""
    rows = _fetch(owner_id, after, space)
    vectors = iter(_unpack([row.vector for row in rows if row.vector], dimensions=space[1]))
    changes = Changes()
    for row in rows:
        prefix, key, _, namespace = _HALVES_OF_TWO_IDS.unpack(row.ids)
        vector = next(vectors) if row.vector else None
        if not row.analysis or row.status == Status.PENDING:
            changes.removed.append(key)
            continue
        entry = Entry(
            id=key + row.start, is_memory=row.is_memory, analysis=row.analysis, time=row.said_at, vector=vector
        )
        if row.is_memory:
            entry.message, entry.source = row.evidence_key, row.voice
            entry.confidence, entry.importance = row.confidence, row.importance
            entry.half_life_days = changes.half_lives[namespace] = half_lives.get(namespace)
            reach = _reach_of_memory(row)
        else:
            entry.message, entry.session, entry.position, entry.role = key, row.session_key, row.position, row.voice
            entry.time = row.said_at.astimezone(_zone(row.utc_offset_minutes))
            reach = (ANY_SESSION, NEVER, microseconds(row.said_at), NEVER)
        entry.labels = (key, prefix, row.start, row.end, namespace, *reach, row.embedded)
        changes.entries.append(entry)
    return changes


def _reach_of_memory(row: Any) -> tuple[int, int, int, int]:
    expiry = microseconds(row.expires_at) if row.expires_at else NEVER
    return (
        row.session_key or ANY_SESSION,
        expiry if row.status == Status.ACTIVE else 0,
        microseconds(row.valid_from),
        min(expiry, microseconds(row.valid_to) if row.valid_to else NEVER),
    )


def _fetch(owner_id: UUID | None, after: int, space: tuple[str, int]) -> list[Any]:
    # Django's cursors speak text only, and parsing vectors from text would take most of a first search.
    sql = f"""
        SELECT uuid_send(coalesce(memory_id, message_id)) || uuid_send(namespace_id) AS ids,
            memory_id IS NOT NULL AS is_memory, start, "end", analysis, model <> '' AS embedded,
            CASE WHEN model = %(model)s AND vector_dims(vector) = %(size)s THEN halfvec_send(vector) END AS vector,
            voice, said_at, utc_offset_minutes, session_key, position,
            evidence_key, status, confidence, importance, valid_from, valid_to, expires_at
        FROM {SearchEntry._meta.db_table}
        WHERE user_id {"= %(owner)s" if owner_id else "IS NULL"} AND tenant_id = %(tenant)s AND version > %(after)s"""
    values = {"model": space[0], "size": space[1], "owner": owner_id, "tenant": current_tenant_id(), "after": after}
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection, row_factory=namedtuple_row) as cursor:
        return cursor.execute(sql, values, binary=True).fetchall()


def _unpack(halfvecs: Sequence[bytes], *, dimensions: int) -> Vectors:
    skipped = _HALFVEC_HEADER // 2
    halves = np.frombuffer(b"".join(halfvecs), dtype=np.uint16).reshape(len(halfvecs), skipped + dimensions)
    return _HALF_FLOATS.take(halves, mode="wrap")[:, skipped:]


@cache
def _zone(minutes: int) -> timezone:
    return timezone(timedelta(minutes=minutes))
