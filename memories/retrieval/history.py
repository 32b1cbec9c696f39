"""A memory's past: what it said before, what it replaced, and who changed what."""

from dataclasses import dataclass
from uuid import UUID

from memories.models import MemoryRecord, Revision
from memories.retrieval.records import visible_memories
from tenants.actors import Actor
from tenants.errors import NotFound
from tenants.models import AuditEvent

MOST_PREDECESSORS = 200
MOST_EVENTS = 500


@dataclass(frozen=True)
class History:
    memory: MemoryRecord
    revisions: list[Revision]
    predecessor_ids: list[UUID]  # the nearest first
    events: list[AuditEvent]


def history_of(actor: Actor, memory_id: UUID) -> History:
    """A deleted memory keeps its events, and has no text left to show."""
    record = visible_memories(actor).filter(id=memory_id).first()
    if record is None:
        raise NotFound("There is no such memory.")
    predecessor_ids: list[UUID] = []
    successors = [record.id]
    while successors and len(predecessor_ids) < MOST_PREDECESSORS:
        replaced = visible_memories(actor).filter(superseded_by__in=successors).exclude(id__in=predecessor_ids)
        successors = list(replaced.exclude(id=record.id).order_by("-stated_at").values_list("id", flat=True))
        predecessor_ids += successors
    events = AuditEvent.objects.filter(target_id__in=[record.id, *predecessor_ids]).order_by("-id")[:MOST_EVENTS]
    return History(record, list(record.revisions.order_by("number")), predecessor_ids, list(events)[::-1])
