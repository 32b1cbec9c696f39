"""After a restore: do again the erasures that the backup does not know of."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from uuid import UUID

from compliance.erasure.requesting import take_effect
from compliance.erasure.targets import Target
from compliance.ledger import Entry
from compliance.models import Erasure, ErasureScope
from memories.models import MemoryRecord, Session
from tenants.actors import system_actor
from tenants.models import EndUser, Tenant
from tenants.scope import tenant_scope
from tenants.services.owners import lock_with_shared


def reapply(entries: Iterable[Entry]) -> Iterator[Erasure]:
    """Yields each erasure that is unfinished, once it has taken effect, for the caller to run.

    A legal hold in the backup does not stop one: the hold had been lifted by the time the erasure was made.
    """
    for entry in entries:
        tenant = Tenant.objects.filter(id=entry.tenant_id).first()
        if tenant is None:
            continue
        with tenant_scope(tenant.id):
            erasure = Erasure.objects.filter(id=entry.id).first()
            if erasure is None and tenant.erased_at is None:
                erasure = _begin_again(tenant, entry)
        if erasure and erasure.finished_at is None:
            yield erasure


def _begin_again(tenant: Tenant, entry: Entry) -> Erasure:
    target = _find(entry)
    lock_with_shared(target.owner.id if target.owner else None)
    erasure = Erasure(
        id=UUID(entry.id),
        scope=entry.scope,
        subject=entry.subject,
        target_id=target.id,
        created_at=datetime.fromisoformat(entry.at),
    )
    take_effect(actor=system_actor(tenant.id, "restore"), erasure=erasure, target=target, wake_worker=False)
    return erasure


def _find(entry: Entry) -> Target:
    """By internal id, so that a person who came back after their erasure is left alone."""
    if entry.scope == ErasureScope.TENANT:
        return Target(entry.scope, UUID(entry.tenant_id))
    if entry.scope == ErasureScope.USER:
        user = EndUser.objects.filter(id=entry.target_id, erased_at=None).first() if entry.target_id else None
        return Target(entry.scope, user.id if user else None, user, entry.subject)
    model = Session if entry.scope == ErasureScope.SESSION else MemoryRecord
    row = model.objects.filter(id=entry.target_id, user__erased_at=None).first() if entry.target_id else None
    return Target(entry.scope, row.id if row else None, row.user if row else None, entry.subject)
