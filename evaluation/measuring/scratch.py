"""A tenant that lives for one run, so that an evaluation never touches real memories.

It has no members and no keys, and sweeps pass over it. Its run holds a lease on it, so a crash leaves nothing for long.
"""

import logging
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

from tenants.actors import Actor, system_actor
from tenants.models import Tenant
from tenants.scope import tenant_scope
from tenants.services.provisioning import create_tenant

logger = logging.getLogger(__name__)

LEASE = timedelta(minutes=2)


@contextmanager
def scratch_tenant(policy: Mapping[str, str]) -> Iterator[Actor]:
    remove_abandoned()
    slug, done = f"evaluation-{secrets.token_hex(8)}", threading.Event()
    own = Tenant.objects.filter(slug=slug)
    try:
        tenant = create_tenant(slug=slug, scratch_until=timezone.now() + LEASE)
        own.update(**policy)
        threading.Thread(target=_renew, args=(slug, done), daemon=True).start()
        yield system_actor(tenant.id, name="evaluation")
    finally:
        done.set()
        connection.close()  # An interrupt may have left it in the middle of a statement.
        _remove(own)


def remove_abandoned() -> None:
    _remove(Tenant.objects.filter(scratch_until__lt=timezone.now()))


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
            # The audit log lets go of an erased tenant's events only. The update also makes a second remover wait.
            if tenants.filter(id=tenant.id).update(erased_at=timezone.now()):
                tenant.delete()
