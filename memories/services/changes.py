"""How what a MemoryRecord says changes: under its owner's lock, audited and re-indexed in one transaction.

Only the blanking of a session's summary and the copying of an archive's rows go round it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.utils import timezone

from memories.models import Kind, MemoryRecord
from memories.retrieval.records import get_memory
from memories.services.indexing import index_memories
from memories.services.summaries.cascade import Ending, endings_of, withhold_facts
from tenants.actors import Actor
from tenants.errors import WrongState
from tenants.rows import insert_rows, update_row
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.owners import lock_owner


class Changes:
    def __init__(self, actor: Actor) -> None:
        self.actor = actor
        self.now = timezone.now()
        self.saved: dict[UUID, MemoryRecord] = {}
        self.endings: list[Ending] = []

    def save(self, record: MemoryRecord, action: str, **details: str | int | bool) -> None:
        record.updated_at = self.now
        if record._state.adding:
            insert_rows([record])
        else:
            update_row(record)
        audit(actor=self.actor, action=f"memory.{action}", target=record, **details)
        self.saved[record.id] = record
        self.endings += endings_of(record, action)

    def reweigh(self, record: MemoryRecord) -> None:
        """Save the work of time and use. Nobody decided it, so it would only bury the audit log."""
        record.save(update_fields=["confidence", "importance", "decayed_at", "access_count", "last_accessed_at"])
        self.saved[record.id] = record


@contextmanager
def changing(actor: Actor, owner_id: UUID | None) -> Iterator[Changes]:
    with tenant_scope(actor.tenant_id):
        lock_owner(owner_id)
        changes = Changes(actor)
        yield changes
        withhold_facts(owner_id=owner_id, endings=changes.endings)
        if changes.saved:
            index_memories(list(changes.saved.values()))


@contextmanager
def changing_memory(actor: Actor, memory_id: UUID, *, or_item: bool = False) -> Iterator[tuple[Changes, MemoryRecord]]:
    with tenant_scope(actor.tenant_id), changing(actor, get_memory(actor, memory_id).user_id) as changes:
        # Read again: it may have changed while this transaction waited for the lock.
        record = get_memory(actor, memory_id)
        if record.kind == Kind.ITEM and not or_item:
            raise WrongState("A store item stays as it was written. Put it again through the store, or delete it.")
        yield changes, record
