"""What follows from a read of items: a trace, and a new lease of life for those with a TTL."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from memories.models import MemoryRecord
from memories.retrieval.activity import trace_read
from memories.retrieval.store.items import Item, live_items
from memories.services.changes import changing
from tenants.actors import Actor
from tenants.errors import OwnerGone
from tenants.rows import update_row
from tenants.scope import tenant_scope


def note_served(*, actor: Actor, items: Sequence[Item], refresh_ttl: bool) -> None:
    by_owner: dict[UUID | None, dict[UUID, MemoryRecord]] = defaultdict(dict)
    for item in items:
        by_owner[item.record.user_id][item.record.id] = item.record
    for owner_id, records in by_owner.items():
        with suppress(OwnerGone), tenant_scope(actor.tenant_id):
            if refresh_ttl and any(record.metadata["ttl_seconds"] for record in records.values()):
                _refresh(actor, owner_id, records)
            trace_read(actor, owner_id, records.values())


def _refresh(actor: Actor, owner_id: UUID | None, records: dict[UUID, MemoryRecord]) -> None:
    """Nobody decided it and the value is the same, so it is not audited and `updated_at` stays."""
    with changing(actor, owner_id) as changes:
        current = MemoryRecord.objects.filter(live_items(changes.now), id__in=records)
        for record_id, metadata in current.values_list("id", "metadata"):
            if seconds := metadata["ttl_seconds"]:
                records[record_id].expires_at = changes.now + timedelta(seconds=seconds)
                update_row(records[record_id], ["expires_at"])
