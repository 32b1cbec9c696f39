from django.db import models
from django.dispatch import Signal

from tenants.actors import Actor
from tenants.models import AuditEvent, Namespace
from tenants.rows import insert_rows

# Sent inside the change's transaction, with the `event` and its `target`.
audited = Signal()


def audit(*, actor: Actor, action: str, target: models.Model, **details: str | int | bool) -> None:
    """Record a change inside the transaction that makes it. Details are codes, counts and ids, never content."""
    event = AuditEvent(
        action=action,
        actor_kind=actor.kind,
        actor_name=actor.name,
        account_id=actor.account_id,
        target_type=target._meta.model_name or "",
        target_id=target.pk,
        namespace_id=target.pk if isinstance(target, Namespace) else getattr(target, "namespace_id", None),
        details=details,
    )
    insert_rows([event])
    audited.send(AuditEvent, event=event, target=target)
