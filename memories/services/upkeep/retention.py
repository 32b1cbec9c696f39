"""Dropping messages, traces and jobs once their time is up."""

from datetime import timedelta

from django.utils import timezone

from memories.models import IdempotencyRecord, Job, JobStatus, Message, Trace
from memories.services.changes import Changes
from memories.services.indexing import forget_entries
from memories.services.summaries.cascade import withhold_messages
from memories.services.trace_scrubbing import scrub_prompts
from memories.services.upkeep.batches import BATCH, by_owner, namespaces_with
from tenants.actors import Actor
from tenants.models import Tenant, first_id_at
from tenants.scope import tenant_scope
from tenants.services.audit import audit

IDEMPOTENCY_WINDOW = timedelta(days=1)


def drop_old_messages(actor: Actor) -> int:
    """Memories outlive the messages that they came from, and then have no quote to show."""
    done = 0
    for namespace, days in namespaces_with(actor, "message_retention_days"):
        old = Message.objects.filter(namespace=namespace, received_at__lte=timezone.now() - timedelta(days=days))
        done += by_owner(actor, old, _drop)
    return done


def _drop(changes: Changes, messages: list[Message]) -> None:
    if messages:
        withhold_messages(messages)
        scrub_prompts(owner_id=messages[0].user_id, message_ids=[message.id for message in messages])
        Message.objects.filter(id__in=[message.id for message in messages]).delete()
        forget_entries(owner_id=messages[0].user_id)
        audit(actor=changes.actor, action="messages.dropped", target=messages[0].user, count=len(messages))


def drop_old_activity(actor: Actor) -> int:
    now = timezone.now()
    with tenant_scope(actor.tenant_id):
        cutoff = first_id_at(now - timedelta(days=Tenant.objects.get(id=actor.tenant_id).trace_retention_days))
        expired = (
            Trace.objects.filter(id__lt=cutoff),
            Job.objects.filter(id__lt=cutoff).exclude(status=JobStatus.PENDING),
            IdempotencyRecord.objects.filter(id__lt=first_id_at(now - IDEMPOTENCY_WINDOW)),
        )
        return sum(rows.filter(id__in=rows.values("id")[: BATCH * 10]).delete()[0] for rows in expired)
