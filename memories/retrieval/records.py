"""Selectors for memories. Each starts from what the actor may see, so a hidden record is a missing one."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from memories.models import Conflict, ConflictType, Evidence, MemoryRecord, Message, Relation, Session, Status
from tenants.actors import Actor
from tenants.errors import NotFound
from tenants.statements import limits_of, select_values, visible_sql

DISPUTES = (ConflictType.CONTRADICTION, ConflictType.UNIQUENESS, ConflictType.APPROVAL)


def visible_memories(actor: Actor) -> QuerySet[MemoryRecord]:
    return actor.visible(MemoryRecord.objects.all())


def get_memory(actor: Actor, memory_id: UUID) -> MemoryRecord:
    record = visible_memories(actor).filter(id=memory_id).exclude(status=Status.DELETED).first()
    if record is None:
        raise NotFound("There is no such memory.")
    return record


def open_conflicts() -> QuerySet[Conflict]:
    return Conflict.objects.filter(resolved_at=None).exclude(memory__expires_at__lte=timezone.now())


def with_review_flags(records: QuerySet[MemoryRecord]) -> QuerySet[MemoryRecord]:
    """`disputed`: another statement challenges it. `needs_review`: it is itself waiting for a decision."""
    return records.annotate(
        disputed=Exists(open_conflicts().filter(existing=OuterRef("id"), type__in=DISPUTES)),
        needs_review=Exists(Conflict.objects.filter(memory=OuterRef("id"), resolved_at=None)),
    )


def review_flags_sql(row: str) -> str:
    """The columns of `with_review_flags` for the table called `row`. They take the value `now`."""
    disputes = ", ".join(f"'{type}'" for type in DISPUTES)
    open_items = f"SELECT FROM {Conflict._meta.db_table} item WHERE resolved_at IS NULL"
    expired = f"SELECT expires_at <= %(now)s FROM {MemoryRecord._meta.db_table} WHERE id = item.memory_id"
    return f"""EXISTS ({open_items} AND existing_id = {row}.id AND type IN ({disputes}) AND ({expired}) IS NOT TRUE)
            AS disputed,
        EXISTS ({open_items} AND memory_id = {row}.id) AS needs_review"""


def session_name_sql(row: str) -> str:
    return f"(SELECT external_id FROM {Session._meta.db_table} WHERE id = {row}.session_id) AS session_name"


@dataclass(frozen=True)
class Quote:
    message_id: UUID
    external_id: str | None
    session_id: str
    start: int
    end: int
    quote: str


def evidence_of(memory_ids: Iterable[UUID], *, actor: Actor) -> dict[UUID, list[Quote]]:
    """What supports each record, oldest first. Words that were deleted or corrected away support nothing."""
    rows = select_values(
        f"""SELECT span.memory_id, message.id, message.external_id, {session_name_sql("message")},
            span.start, span."end", substr(message.content, span.start + 1, span."end" - span.start)
        FROM {Evidence._meta.db_table} span JOIN {Message._meta.db_table} message ON message.id = span.message_id
        WHERE span.memory_id = ANY(%(ids)s) AND {visible_sql("message")}
            AND span.relation IN ('{Relation.SUPPORTS}', '{Relation.SUMMARISED}')
            AND (SELECT status FROM {MemoryRecord._meta.db_table} WHERE id = span.memory_id) <> '{Status.DELETED}'
        ORDER BY message.created_at, span.id""",
        ids=list(memory_ids),
        **limits_of(actor),
    )
    quotes: dict[UUID, list[Quote]] = defaultdict(list)
    for memory_id, message_id, external_id, session_id, start, end, text in rows:
        quotes[memory_id].append(Quote(message_id, external_id or None, session_id, start, end, text))
    return quotes
