"""Turns a change into deliveries inside its own transaction, so that both commit or neither does."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Model

from memories.models import Conflict, MemoryRecord
from tenants.models import AuditEvent, Tenant
from tenants.rows import insert_rows
from tenants.scope import scope_notes
from tenants.statements import select_values
from webhooks.models import Delivery, DeliveryStatus, Endpoint, Event, Failure, OwedDelivery

# The lock keeps an endpoint from being deleted under a write, which would then fail on its foreign key.
_LISTENING = f"""SELECT id FROM {Endpoint._meta.db_table}
    WHERE tenant_id = %(tenant)s AND enabled AND %(event)s::varchar = ANY(events) AND EXISTS (
        SELECT FROM {Tenant._meta.db_table} WHERE id = %(tenant)s AND erased_at IS NULL AND scratch_until IS NULL)
    FOR KEY SHARE"""
_WANTED = (
    f"SELECT DISTINCT unnest(events)::text FROM {Endpoint._meta.db_table} WHERE tenant_id = %(tenant)s AND enabled"
)


def announce_audited(*, event: AuditEvent, target: Model) -> None:
    if isinstance(target, MemoryRecord):
        change = event.action.removeprefix("memory.")
        _announce(Event.MEMORY_CHANGED, memory_id=target.id, namespace_id=target.namespace_id, change=change)
    elif isinstance(target, Conflict):
        ids = {"conflict_id": target.id, "memory_id": target.memory_id, "namespace_id": target.namespace_id}
        if event.action == "conflict.opened":
            _announce(Event.REVIEW_OPENED, **ids)
        elif event.action == "conflict.resolved":
            _announce(Event.REVIEW_CLOSED, **ids, action=target.action)
    elif event.action == "erasure.completed":
        _announce(Event.ERASURE_COMPLETED, erasure_id=target.pk)


def announce_closed(*, ids: Collection[UUID], record: MemoryRecord, action: str) -> None:
    for id in ids:
        _announce(
            Event.REVIEW_CLOSED, conflict_id=id, memory_id=record.id, namespace_id=record.namespace_id, action=action
        )


def _announce(event: Event, **data: UUID | str) -> None:
    """Where nobody listens, a transaction pays one indexed read however much it changes."""
    notes = scope_notes()
    if Endpoint not in notes:
        notes[Endpoint] = {wanted for (wanted,) in select_values(_WANTED)}
    if event.value in notes[Endpoint]:
        for (endpoint_id,) in select_values(_LISTENING, event=event.value):
            owe(endpoint_id=endpoint_id, event=event.value, data={name: str(value) for name, value in data.items()})


def owe(*, endpoint_id: UUID, event: str, data: dict[str, str]) -> Delivery:
    delivery = Delivery(endpoint_id=endpoint_id, event=event, data=data)
    insert_rows([delivery])
    insert_rows([OwedDelivery(delivery=delivery, tenant_id=delivery.tenant_id, endpoint_id=endpoint_id)])
    return delivery


def cancel_owed(*, endpoint_id: UUID) -> None:
    waiting = Delivery.objects.filter(endpoint=endpoint_id, status=DeliveryStatus.PENDING)
    waiting.update(status=DeliveryStatus.FAILED, error=Failure.DISABLED)
    OwedDelivery.objects.filter(endpoint_id=endpoint_id, delivery__status=DeliveryStatus.FAILED).delete()
