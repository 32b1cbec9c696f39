"""Rebuilds a tenant's search entries. What is current is left alone, so a run that was stopped simply resumes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from uuid import UUID

from django.db.models import QuerySet

from memories.models import MemoryRecord, Message
from memories.providers.embedder import EmbedderUnavailable
from memories.services.indexing import Indexed, refresh_memories, refresh_messages
from tenants.errors import OwnerGone
from tenants.scope import tenant_scope

BATCH = 200


@dataclass
class Progress:
    total: int
    """Memories and messages, as counted at the start."""
    checked: int = 0
    embedded: int = 0
    refusal: str = ""


def reindex(*, tenant_id: UUID, dimensions: int, batch: int = BATCH) -> Iterator[Progress]:
    """Yields after each committed batch. Raises EmbedderUnavailable."""
    with tenant_scope(tenant_id):
        progress = Progress(total=MemoryRecord.objects.count() + Message.objects.count())
    for owner_id, ids in _batches(tenant_id, MemoryRecord.objects.all(), batch):
        with suppress(OwnerGone):
            indexed = refresh_memories(tenant_id=tenant_id, owner_id=owner_id, memory_ids=ids, dimensions=dimensions)
            yield _advance(progress, len(ids), indexed)
    for owner_id, ids in _batches(tenant_id, Message.objects.all(), batch):
        with suppress(OwnerGone):
            indexed = refresh_messages(tenant_id=tenant_id, owner_id=owner_id, message_ids=ids, dimensions=dimensions)
            yield _advance(progress, len(ids), indexed)


def _batches(
    tenant_id: UUID, rows: QuerySet[MemoryRecord] | QuerySet[Message], size: int
) -> Iterator[tuple[UUID | None, list[UUID]]]:
    last_id = UUID(int=0)
    while True:
        with tenant_scope(tenant_id):
            page = list(rows.filter(id__gt=last_id).order_by("id").values_list("user", "id")[:size])
        if not page:
            return
        last_id = page[-1][1]
        for owner_id, owned in groupby(sorted(page, key=lambda row: str(row[0])), itemgetter(0)):
            yield owner_id, [row_id for _, row_id in owned]


def _advance(progress: Progress, checked: int, indexed: Indexed) -> Progress:
    if indexed.model_down:
        raise EmbedderUnavailable(indexed.failure)
    progress.checked += checked
    progress.embedded += indexed.embedded
    progress.refusal = indexed.failure or progress.refusal
    return progress
