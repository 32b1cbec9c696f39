"""Turns hits into results. The database has the last word, as an index may lag behind it by a moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar
from uuid import UUID

from memories.models import MemoryRecord, Message, Status
from memories.retrieval.masking import masked_text, masks_of
from memories.retrieval.quotes import Quote, evidence_of
from memories.retrieval.records import review_flags_sql, session_name_sql
from tenants.actors import Actor
from tenants.statements import limits_of, select_rows, visible_sql

_NEVER_HELD = (Status.DELETED, Status.REJECTED, Status.PENDING)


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


Result = MemoryResult | MessageResult


def read_results(
    matches: Sequence[Match], *, actor: Actor, namespaces: Mapping[UUID, str], as_of: datetime | None, now: datetime
) -> list[Result | None]:
    """For each match its result, or None if nothing of it may be shown."""
    memories = {match.id: match for match in matches if match.is_memory}
    passages = {match.id: match for match in matches if not match.is_memory}
    found: dict[UUID, Result] = {}
    if memories:
        found |= _read_memories(memories, actor, namespaces, as_of, now)
    if passages:
        found |= _read_passages(passages, actor, namespaces, as_of)
    return [found.get(match.id) for match in matches]


def _in_force(record: MemoryRecord, as_of: datetime | None, now: datetime) -> bool:
    if as_of is None:
        return record.status_at(now) == Status.ACTIVE
    ended = any(end is not None and end <= as_of for end in (record.valid_to, record.expires_at))
    return record.valid_from <= as_of and not ended and record.status not in _NEVER_HELD


def _read_memories(
    matches: Mapping[UUID, Match], actor: Actor, namespaces: Mapping[UUID, str], as_of: datetime | None, now: datetime
) -> dict[UUID, MemoryResult]:
    records: list[Any] = select_rows(
        MemoryRecord,
        f"""SELECT *, {session_name_sql("memory")}, {review_flags_sql("memory")}
        FROM {MemoryRecord._meta.db_table} memory WHERE id = ANY(%(ids)s) AND {visible_sql("memory")}""",
        ids=list(matches),
        now=now,
        **limits_of(actor),
    )
    evidence = evidence_of(list(matches), actor=actor, as_of=as_of)
    return {
        record.id: MemoryResult(
            match=matches[record.id],
            namespace=namespaces.get(record.namespace_id) or record.namespace.name,
            session_id=record.session_name,
            record=record,
            status=record.status_at(now),
            evidence=evidence.get(record.id, []),
        )
        for record in records
        if _in_force(record, as_of, now)
    }


def _read_passages(
    matches: Mapping[UUID, Match], actor: Actor, namespaces: Mapping[UUID, str], as_of: datetime | None
) -> dict[UUID, MessageResult]:
    messages: list[Any] = select_rows(
        Message,
        f"""SELECT *, {session_name_sql("message")}
        FROM {Message._meta.db_table} message WHERE id = ANY(%(ids)s) AND {visible_sql("message")}""",
        ids=list(matches),
        **limits_of(actor),
    )
    masks = masks_of(messages, as_of=as_of)
    results = {}
    for message in messages:
        match = matches[message.id]
        shown = masked_text(message.content, masks.get(message.id, []), match.start, match.end)
        if not shown.empty:
            results[message.id] = MessageResult(
                match=match,
                namespace=namespaces.get(message.namespace_id) or message.namespace.name,
                session_id=message.session_name,
                message=message,
                content=shown.text,
                masked=shown.masked,
            )
    return results
