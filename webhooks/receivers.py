"""The lower apps cannot import this one, so they signal. A receiver only calls a service."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import Model
from django.dispatch import receiver

from memories.models import MemoryRecord
from memories.services.queue import conflicts_closed
from tenants.models import AuditEvent
from tenants.services.audit import audited
from webhooks.services.outbox import announce_audited, announce_closed


@receiver(audited)
def _on_audit(event: AuditEvent, target: Model, **_: Any) -> None:
    announce_audited(event=event, target=target)


@receiver(conflicts_closed)
def _on_closing(ids: Collection[UUID], record: MemoryRecord, action: str, **_: Any) -> None:
    announce_closed(ids=ids, record=record, action=action)
