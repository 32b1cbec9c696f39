"""Selectors for memories. Each starts from what the actor may see, so a hidden record is a missing one."""

from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from memories.models import Conflict, ConflictType, MemoryRecord, Session, Status
from tenants.actors import Actor
from tenants.errors import NotFound
from tenants.statements import listed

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
    open_items = f"SELECT FROM {Conflict._meta.db_table} item WHERE resolved_at IS NULL"
    expired = f"SELECT expires_at <= %(now)s FROM {MemoryRecord._meta.db_table} WHERE id = item.memory_id"
    return f"""EXISTS ({open_items} AND existing_id = {row}.id AND type IN {listed(DISPUTES)}
            AND ({expired}) IS NOT TRUE) AS disputed,
        EXISTS ({open_items} AND memory_id = {row}.id) AS needs_review"""


def session_name_sql(row: str) -> str:
    return f"(SELECT external_id FROM {Session._meta.db_table} WHERE id = {row}.session_id) AS session_name"
