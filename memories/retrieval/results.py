"""Turns hits into results. The database has the last word, as an index may lag behind it by a moment."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar
from uuid import UUID

from memories.models import MemoryRecord, Message, Status
from memories.retrieval.masking import Mask, masked_text, masks_of
from memories.retrieval.quotes import Quote, Support
from memories.retrieval.records import review_flags_sql, session_name_sql
from memories.retrieval.request import SearchRequest
from tenants.actors import Actor
from tenants.statements import columns_of, limits_of, select_rows, visible_sql

MOST_EVIDENCE = 5

_NEVER_HELD = (Status.DELETED, Status.REJECTED, Status.PENDING)
_RECORDS = f"""SELECT {columns_of(MemoryRecord, "memory")}, {session_name_sql("memory")}, {review_flags_sql("memory")}
    FROM {MemoryRecord._meta.db_table} memory WHERE id = ANY(%(ids)s) AND {visible_sql("memory")}"""
_MESSAGES = f"""SELECT {columns_of(Message, "message")}, {session_name_sql("message")}
    FROM {Message._meta.db_table} message WHERE id = ANY(%(ids)s) AND {visible_sql("message")}"""


@dataclass(frozen=True, kw_only=True)
class Match:
    """A memory, or the passage from `start` to `end` of a message, that was ranked."""

    id: UUID
    is_memory: bool
    start: int
    end: int
    score: float
    signals: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class MemoryResult:
    type: ClassVar[str] = "memory"

    match: Match
    namespace: str
    session_id: str | None
    record: MemoryRecord
    """With `disputed` and `needs_review`."""
    status: str
    """As it is now, which `as_of` lets differ from active."""
    evidence: list[Quote]

    @property
    def shared(self) -> bool:
        return self.record.user_id is None


@dataclass(frozen=True, kw_only=True)
class MessageResult:
    type: ClassVar[str] = "message"
    shared: ClassVar[bool] = False

    match: Match
    namespace: str
    session_id: str
    message: Message
    """Serve `content` below, never the message's own."""
    content: str
    masked: bool
    masks: Sequence[Mask] = ()


Result = MemoryResult | MessageResult


def read_results(
    matches: Sequence[Match], *, actor: Actor, request: SearchRequest, namespaces: Mapping[UUID, str], now: datetime
) -> list[Result | None]:
    """For each match its result, or None if nothing of it may be shown."""
    records = _records([match.id for match in matches if match.is_memory], actor, now)
    records = {id: record for id, record in records.items() if _in_force(record, request.as_of, now)}
    support = Support(records, actor=actor, as_of=request.as_of, most=MOST_EVIDENCE, quoted=request.quoted)
    served = [(match.id, match.start, match.end) for match in matches if not match.is_memory] + support.may_be_masked
    messages = _messages({message_id for message_id, *_ in served}, actor)
    masks = masks_of(list(messages.values()), as_of=request.as_of, served=served)
    evidence = support.quotes(messages.values(), masks)

    def result(match: Match) -> Result | None:
        row = (records if match.is_memory else messages).get(match.id)
        if row is None:
            return None
        namespace = namespaces.get(row.namespace_id) or row.namespace.name
        common: dict[str, Any] = {"match": match, "namespace": namespace, "session_id": row.session_name}
        if match.is_memory:
            return MemoryResult(**common, record=row, status=row.status_at(now), evidence=evidence[row.id])
        shown = masked_text(row.content, masks[row.id], match.start, match.end)
        if shown.empty:
            return None
        return MessageResult(**common, message=row, content=shown.text, masked=shown.masked, masks=masks[row.id])

    return [result(match) for match in matches]


def _in_force(record: MemoryRecord, as_of: datetime | None, now: datetime) -> bool:
    if as_of is None:
        return record.status_at(now) == Status.ACTIVE
    ended = any(end is not None and end <= as_of for end in (record.valid_to, record.expires_at))
    return record.valid_from <= as_of and not ended and record.status not in _NEVER_HELD


def _records(ids: Collection[UUID], actor: Actor, now: datetime) -> dict[UUID, Any]:
    rows = select_rows(MemoryRecord, _RECORDS, ids=list(ids), now=now, **limits_of(actor)) if ids else []
    return {row.id: row for row in rows}


def _messages(ids: Collection[UUID], actor: Actor) -> dict[UUID, Any]:
    rows = select_rows(Message, _MESSAGES, ids=list(ids), **limits_of(actor)) if ids else []
    return {row.id: row for row in rows}
