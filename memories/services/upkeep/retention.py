"""Dropping messages, traces and jobs once their time is up, unless a legal hold keeps them."""

from collections import Counter
from datetime import timedelta
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from memories.models import ENDED_ITEM, IdempotencyRecord, Job, JobStatus, MemoryRecord, Message, Trace
from memories.services.changes import Changes
from memories.services.indexing import forget_entries
from memories.services.removal import delete
from memories.services.summaries.cascade import withhold_messages
from memories.services.trace_scrubbing import scrub_prompts
from memories.services.upkeep.batches import BATCH, by_owner, namespaces_with
from tenants.actors import Actor
from tenants.models import Namespace, Tenant, first_id_at
from tenants.scope import tenant_scope
from tenants.services.audit import audit

IDEMPOTENCY_WINDOW = timedelta(days=1)
HELD = Q(user__legal_hold=True) | Q(tenant__legal_hold=True)


def drop_old_messages(actor: Actor) -> int:
    """Memories outlive the messages that they came from, and then have no quote to show."""
    done = 0
    for namespace, days in namespaces_with(actor, "message_retention_days"):
        done += by_owner(actor, _old_messages(namespace, days).exclude(HELD), drop_messages)
    return done


def drop_messages(changes: Changes, messages: list[Message]) -> tuple[int, dict[str, int]]:
    """One user's messages, with all that quotes them. Returns what `QuerySet.delete` does."""
    if not messages:
        return 0, {}
    withhold_messages(messages)
    scrub_prompts(owner_id=messages[0].user_id, message_ids=[message.id for message in messages])
    deleted = Message.objects.filter(id__in=[message.id for message in messages]).delete()
    forget_entries(owner_id=messages[0].user_id)
    audit(actor=changes.actor, action="messages.dropped", target=messages[0].user, count=len(messages))
    return deleted


def drop_ended_items(actor: Actor) -> int:
    """A store has no history: an item that expired, or was kept for a hold that is now lifted, loses its value."""

    def drop(changes: Changes, records: list[MemoryRecord]) -> None:
        for record in records:
            delete(changes, record)

    return by_owner(actor, MemoryRecord.objects.filter(ENDED_ITEM).exclude(HELD), drop)


def kept_by_holds(actor: Actor) -> Counter[str]:
    """The rows whose time is up, and that a legal hold keeps."""
    limits = list(namespaces_with(actor, "message_retention_days"))
    with tenant_scope(actor.tenant_id):
        cutoff = _activity_cutoff(actor)
        return +Counter(
            messages=sum(_old_messages(namespace, days).filter(HELD).count() for namespace, days in limits),
            traces=Trace.objects.filter(HELD, id__lt=cutoff).count(),
            jobs=Job.objects.filter(HELD, id__lt=cutoff).exclude(status=JobStatus.PENDING).count(),
        )


def _old_messages(namespace: Namespace, days: int) -> QuerySet[Message]:
    return Message.objects.filter(namespace=namespace, received_at__lte=timezone.now() - timedelta(days=days))


def _activity_cutoff(actor: Actor) -> UUID:
    return first_id_at(timezone.now() - timedelta(days=Tenant.objects.get(id=actor.tenant_id).trace_retention_days))


def drop_old_activity(actor: Actor) -> int:
    now = timezone.now()
    with tenant_scope(actor.tenant_id):
        cutoff = _activity_cutoff(actor)
        expired = (
            Trace.objects.filter(id__lt=cutoff).exclude(HELD),
            Job.objects.filter(id__lt=cutoff).exclude(Q(status=JobStatus.PENDING) | HELD),
            IdempotencyRecord.objects.filter(id__lt=first_id_at(now - IDEMPOTENCY_WINDOW)),
        )
        return sum(rows.filter(id__in=rows.values("id")[: BATCH * 10]).delete()[0] for rows in expired)
