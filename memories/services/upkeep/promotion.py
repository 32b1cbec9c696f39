"""A session's memory that keeps being used or said is put forward as a long-term one, under the rules of truth."""

from django.db.models import Q
from django.utils import timezone

from memories.models import MemoryRecord, MemoryScope, Status, has_status
from memories.retrieval.privacy import owner_opted_out
from memories.rules.reconcile import Outcome
from memories.services.changes import Changes
from memories.services.reconciliation import reconcile
from memories.services.transitions import merge
from memories.services.upkeep.batches import by_owner
from tenants.actors import Actor

USES_TO_PROMOTE = 5
CORROBORATIONS_TO_PROMOTE = 2
CARRIED = (
    *("user_id", "namespace", "session_id", "agent_id", "run_id", "content", "kind", "tags", "metadata"),
    *("entity", "key", "value", "negated", "multi", "hedged", "source", "confidence", "importance", "safety", "pinned"),
    *("valid_from", "expires_at", "access_count", "last_accessed_at"),
)


def promote_session_memories(actor: Actor) -> int:
    due = MemoryRecord.objects.filter(
        has_status(Status.ACTIVE, timezone.now()),
        Q(access_count__gte=USES_TO_PROMOTE) | Q(corroborations__gte=CORROBORATIONS_TO_PROMOTE),
        scope=MemoryScope.SESSION,
        put_forward=False,
    )
    # A memory that waits for a person's decision is not promoted past it.
    undecided = Q(conflicts__isnull=False, conflicts__resolved_at=None)
    return by_owner(actor, due.exclude(id__in=due.filter(undecided).values("id")).order_by("stated_at"), _promote)


def _promote(changes: Changes, records: list[MemoryRecord]) -> None:
    if owner_opted_out(records[0].user_id if records else None):
        MemoryRecord.objects.filter(id__in=[record.id for record in records]).update(put_forward=True)
        return
    for record in records:
        lasting = MemoryRecord(stated_at=record.last_confirmed_at, **{name: getattr(record, name) for name in CARRIED})
        result = reconcile(changes, lasting)
        record.put_forward = True
        changes.save(record, "put_forward", outcome=result.outcome.value)
        # Otherwise it goes on holding in its own session.
        holds = result.outcome in (Outcome.CREATED, Outcome.REPLACED, Outcome.CORROBORATED)
        if holds and result.memory.status == Status.ACTIVE:
            merge(changes, record, into=result.memory)
