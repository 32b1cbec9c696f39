"""Reinforcement by use, counted from the traces afterwards, so that a search takes no lock and changes no memory."""

from collections import Counter
from uuid import UUID

from memories.models import MemoryRecord, Status, Trace, has_status
from memories.retrieval.activity import locked_in_order
from memories.rules.belief import reinforced
from memories.services.changes import Changes, changing
from memories.services.upkeep.batches import by_owner
from tenants.actors import Actor

# A search fills its top_k with whatever is nearest. Only what was a fair answer counts as used.
LEAST_USEFUL_SCORE = 0.3


def count_uses(actor: Actor) -> int:
    return by_owner(actor, Trace.objects.filter(counted=False), _count)


def _count(changes: Changes, traces: list[Trace]) -> None:
    uses = Counter(
        UUID(item["id"])
        for trace in traces
        for item in trace.served
        if item["type"] == "memory" and item.get("score", 1) >= LEAST_USEFUL_SCORE and not trace.options.get("as_of")
    )
    served = MemoryRecord.objects.filter(has_status(Status.ACTIVE, changes.now), id__in=uses)
    if uses and (owner_id := traces[0].user_id):
        _reinforce(changes, list(served.filter(user=owner_id)), uses)
    if served.filter(user=None).exists():
        with changing(changes.actor, None) as shared_changes:
            _reinforce(shared_changes, list(served.filter(user=None)), uses)
    # Last: whoever holds the lock on shared knowledge may be about to blank these.
    locked_in_order(Trace.objects.filter(id__in=[trace.id for trace in traces])).update(counted=True)


def _reinforce(changes: Changes, records: list[MemoryRecord], uses: Counter[UUID]) -> None:
    for record in records:
        record.access_count += uses[record.id]
        record.last_accessed_at = changes.now
        record.importance = reinforced(record.importance, uses=uses[record.id])
        changes.reweigh(record)
