"""Reinforcement by use, counted from the traces afterwards, so that a search takes no lock and changes no memory."""

from collections import Counter
from contextlib import suppress
from functools import partial
from uuid import UUID

from django.db.models import QuerySet

from memories.models import MemoryRecord, Status, Trace, has_status
from memories.retrieval.activity import locked_in_order
from memories.rules.belief import reinforced
from memories.services.changes import Changes, changing
from memories.services.upkeep.batches import by_owner
from tenants.actors import Actor
from tenants.errors import OwnerGone

# A search fills its top_k with whatever is nearest. Only what was a fair answer counts as used.
LEAST_USEFUL_SCORE = 0.3


def count_uses(actor: Actor) -> int:
    shared_uses: Counter[UUID] = Counter()
    done = by_owner(actor, Trace.objects.filter(counted=False), partial(_count, shared_uses))
    # Apart, since the lock on shared knowledge cannot follow a person's. A crash in between only loses a few uses.
    if shared_uses:
        with suppress(OwnerGone), changing(actor, None) as changes:
            _reinforce(changes, list(_active(changes, shared_uses)), shared_uses)
    return done


def _count(shared_uses: Counter[UUID], changes: Changes, traces: list[Trace]) -> None:
    uses = Counter(
        UUID(item["id"])
        for trace in traces
        for item in trace.served
        if item["type"] == "memory" and item.get("score", 1) >= LEAST_USEFUL_SCORE and not trace.options.get("as_of")
    )
    served = _active(changes, uses)
    if uses and (owner_id := traces[0].user_id):
        _reinforce(changes, list(served.filter(user=owner_id)), uses)
    shared_uses.update({id: uses[id] for id in served.filter(user=None).values_list("id", flat=True)})
    locked_in_order(Trace.objects.filter(id__in=[trace.id for trace in traces])).update(counted=True)


def _active(changes: Changes, uses: Counter[UUID]) -> QuerySet[MemoryRecord]:
    return MemoryRecord.objects.filter(has_status(Status.ACTIVE, changes.now), id__in=uses)


def _reinforce(changes: Changes, records: list[MemoryRecord], uses: Counter[UUID]) -> None:
    for record in records:
        record.access_count += uses[record.id]
        record.last_accessed_at = changes.now
        record.importance = reinforced(record.importance, uses=uses[record.id])
        changes.reweigh(record)
