"""A memory's past as mem0's list of events."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any
from uuid import UUID, uuid5

from integrations.mem0.presenting import owner_of
from memories.models import MemoryRecord, Status
from memories.retrieval.history import history_of
from memories.retrieval.records import visible_memories
from tenants.actors import Actor
from tenants.errors import NotFound
from tenants.rights import Scope
from tenants.scope import tenant_scope

UNACCEPTED = (Status.PENDING, Status.REJECTED)


def events_of(*, actor: Actor, memory_id: UUID) -> list[dict[str, Any]]:
    """Oldest first. The values that a memory replaced come before its own revisions."""
    actor.require(Scope.READ)
    with tenant_scope(actor.tenant_id):
        history = history_of(actor, memory_id)
        memory = history.memory
        require_accepted(memory)
        earlier = visible_memories(actor).filter(id__in=history.predecessor_ids, merged=False)
        accepted = earlier.exclude(status__in=(Status.DELETED, *UNACCEPTED))
        replaced = accepted.order_by("stated_at").prefetch_related("revisions")
        versions = [version for record in (*replaced, memory) for version in _versions(record)]
        common = {"memory_id": memory.id, "user_id": owner_of(memory)}
    entries = []
    previous = None
    for number, (event, text, at) in enumerate(versions):
        entries.append(
            {
                "id": uuid5(memory.id, str(number)),
                **common,
                "event": event if number else "ADD",
                "old_memory": previous,
                "new_memory": text,
                "created_at": at,
                "updated_at": at,
            }
        )
        previous = text
    return entries


def require_accepted(record: MemoryRecord) -> None:
    """mem0 has no event for a proposal or a rejection, so its text would pass for something that was added."""
    lapsed_unused = record.status == Status.EXPIRED and record.valid_to == record.valid_from
    if record.status in UNACCEPTED or lapsed_unused:
        raise NotFound(f"This memory is {record.status}.")


def _versions(record: MemoryRecord) -> Iterator[tuple[str, str | None, datetime]]:
    """Each thing that the record has said, and since when. A deleted one has no text left."""
    since = record.stated_at
    for revision in sorted(record.revisions.all(), key=lambda revision: revision.number):
        yield "UPDATE", revision.fields["content"], since
        since = revision.replaced_at
    yield "UPDATE", record.content or None, since
    if record.status == Status.DELETED:
        yield "DELETE", None, record.updated_at
