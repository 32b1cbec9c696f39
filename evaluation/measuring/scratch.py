"""A tenant that lives for one run, so that an evaluation never touches real memories.

It has no members and no keys, and sweeps pass over it. Its run holds a lease on it, so a crash leaves nothing for long.
Its slug says whose data it copies, so that an erasure can find it.
"""

import logging
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

from evaluation.measuring.checks import RunFailed
from memories.monitoring.reporting import uncounted
from tenants.actors import Actor, system_actor
from tenants.models import EndUser, Tenant
from tenants.scope import tenant_scope
from tenants.services.provisioning import create_tenant

logger = logging.getLogger(__name__)

LEASE = timedelta(minutes=2)


class CopyErased(RunFailed):
    def __init__(self) -> None:
        super().__init__("An erasure removed the data while it was being evaluated.")


def of_tenant(tenant_id: UUID) -> str:
    """Each of these three is the start of a slug. An id ends with its random part."""
    return f"evaluation-{tenant_id.hex[-12:]}-"


def of_people(tenant_id: UUID) -> str:
    return f"{of_tenant(tenant_id)}user-"


def of_person(tenant_id: UUID, user_id: UUID) -> str:
    return f"{of_people(tenant_id)}{user_id.hex[-12:]}-"


@contextmanager
def scratch_tenant(policy: Mapping[str, str], *, source: str = "evaluation-") -> Iterator[Actor]:
    """Raises CopyErased if an erasure took it away meanwhile, whatever that made the work inside do."""
    remove_abandoned()
    slug, done = f"{source}{secrets.token_hex(8)}", threading.Event()
    own = Tenant.objects.filter(slug=slug)
    intact = own.filter(erased_at=None)
    try:
        tenant = create_tenant(slug=slug, scratch_until=timezone.now() + LEASE)
        own.update(**policy)
        threading.Thread(target=_renew, args=(slug, done), daemon=True).start()
        try:
            with uncounted(tenant.id):
                yield system_actor(tenant.id, name="evaluation")
        except Exception:
            if intact.exists():
                raise
        if not intact.exists():
            raise CopyErased
    finally:
        done.set()
        connection.close()  # An interrupt may have left it in the middle of a statement.
        _remove(own)


def condemn(source: str) -> None:
    _copies(source).update(erased_at=timezone.now())


def remove_condemned(source: str) -> None:
    _remove(_copies(source).filter(erased_at__isnull=False))


def remove_abandoned() -> None:
    _remove(Tenant.objects.filter(scratch_until__lt=timezone.now()))


def _copies(source: str) -> QuerySet[Tenant]:
    return Tenant.objects.filter(slug__startswith=source, scratch_until__isnull=False)


def _renew(slug: str, done: threading.Event) -> None:
    while not done.wait(LEASE.total_seconds() / 4):
        try:
            Tenant.objects.filter(slug=slug).update(scratch_until=timezone.now() + LEASE)
        except DatabaseError:
            logger.warning("The lease on the scratch tenant %s could not be renewed.", slug)
        finally:
            connection.close()


def _remove(tenants: QuerySet[Tenant]) -> None:
    for tenant in tenants.all():
        with tenant_scope(tenant.id):
            # Its run may still be writing. Locked in the writers' order, it gains no row, and a second remover waits.
            list(EndUser.objects.order_by("id").select_for_update(no_key=True).values("id"))
            if tenants.filter(id=tenant.id).select_for_update().first():
                # The audit log lets go of an erased tenant's events only.
                Tenant.objects.filter(id=tenant.id).update(erased_at=timezone.now())
                tenant.delete()
