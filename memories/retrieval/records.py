"""Selectors for memories. Each starts from what the actor may see, so a hidden record is a missing one."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Substr
from django.utils import timezone

from memories.models import Conflict, ConflictType, Evidence, MemoryRecord, Relation, Status
from tenants.actors import Actor
from tenants.errors import NotFound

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
    spans = actor.visible(Evidence.objects.all(), namespace="message__namespace")
    rows = (
        spans.filter(memory__in=list(memory_ids), relation=Relation.SUPPORTS)
        .exclude(memory__status=Status.DELETED)
        .annotate(text=Substr("message__content", F("start") + 1, F("end") - F("start")))
        .order_by("message__created_at", "id")
        .values_list(
            "memory", "message", "message__external_id", "message__session__external_id", "start", "end", "text"
        )
    )
    quotes: dict[UUID, list[Quote]] = defaultdict(list)
    for memory_id, message_id, external_id, session_id, start, end, text in rows:
        quotes[memory_id].append(Quote(message_id, external_id or None, session_id, start, end, text))
    return quotes
