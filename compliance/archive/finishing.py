"""The last steps of an import. They cover rows that were there already, so they also finish an interrupted one."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from uuid import UUID

from compliance.archive.batches import Numbered, by_owner
from compliance.archive.lineage import copy_id, descends_from, lineage
from compliance.archive.run import Run
from memories.models import STANDING, MemoryRecord, Message, Status
from memories.services.indexing import Indexed, refresh_memories, refresh_messages
from tenants.errors import OwnerGone
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.owners import lock_owner


def finish_memories(run: Run, batch: Numbered) -> None:
    """Link each to its successor, and index it afresh now that its evidence is there."""
    for owner_id, rows in _writable(run, batch):
        with suppress(OwnerGone):
            with tenant_scope(run.actor.tenant_id):
                lock_owner(owner_id)
                ids = _copies(run, MemoryRecord, owner_id, [row.id for row in rows])
                _link_successors(run, owner_id, [row for row in rows if row.superseded_by_id])
            tenant_id = run.actor.tenant_id
            _note(run, refresh_memories(tenant_id=tenant_id, owner_id=owner_id, memory_ids=list(ids.values())))


def finish_messages(run: Run, batch: Numbered) -> None:
    """Only now do they become searchable: without their evidence, an ended fact in them would not be masked."""
    for owner_id, rows in _writable(run, batch):
        with tenant_scope(run.actor.tenant_id):
            ids = list(_copies(run, Message, owner_id, [row.id for row in rows]).values())
        with suppress(OwnerGone):
            _note(run, refresh_messages(tenant_id=run.actor.tenant_id, owner_id=owner_id, message_ids=ids))


def _writable(run: Run, batch: Numbered) -> Iterator[tuple[UUID | None, list[Any]]]:
    for source_owner, rows in by_owner(batch).items():
        if source_owner in run.people:
            yield run.people[source_owner], [row for _, row in rows]
        elif source_owner is None and run.actor.can(Scope.SHARED_WRITE, shared=True):
            yield None, [row for _, row in rows]


def _copies(run: Run, model: Any, owner_id: UUID | None, source_ids: list[UUID]) -> dict[int, UUID]:
    found = run.actor.visible(model.objects.filter(descends_from(source_ids), user=owner_id))
    return {lineage(row_id): row_id for row_id in found.values_list("id", flat=True)}


def _link_successors(run: Run, owner_id: UUID | None, rows: list[Any]) -> None:
    successors = _copies(run, MemoryRecord, owner_id, [row.superseded_by_id for row in rows])
    unlinked = MemoryRecord.objects.filter(superseded_by=None).exclude(status__in=[*STANDING, Status.PENDING])
    for row in rows:
        successor = successors.get(lineage(row.superseded_by_id))
        if successor and not _leads_to(successor, row.id):
            run.actor.visible(unlinked).filter(id=copy_id(row.id, owner_id)).update(superseded_by=successor)


def _leads_to(successor: UUID, source_id: UUID) -> bool:
    """A ring of successors would have history and deletion walk it for ever."""
    step: UUID | None = successor
    seen = set()
    while step and step not in seen and lineage(step) != lineage(source_id):
        seen.add(step)
        step = MemoryRecord.objects.filter(id=step).values_list("superseded_by", flat=True).first()
    return step is not None


def _note(run: Run, indexed: Indexed) -> None:
    if indexed.failure:
        run.note("Batches found by keywords only until the embedding model has caught up")
