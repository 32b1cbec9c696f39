"""A tenant that lives for one run, so that an evaluation never touches real memories."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection
from django.utils import timezone

from tenants.actors import Actor, system_actor
from tenants.models import Tenant
from tenants.scope import tenant_scope
from tenants.services.provisioning import create_tenant


@contextmanager
def scratch_tenant() -> Iterator[Actor]:
    slug = f"evaluation-{secrets.token_hex(8)}"
    try:
        yield system_actor(create_tenant(slug=slug).id, name="evaluation")
    finally:
        connection.close()  # An interrupt may have left it in the middle of a statement.
        if tenant := Tenant.objects.filter(slug=slug).first():
            _remove(tenant)


def _remove(tenant: Tenant) -> None:
    # The audit log lets go of an erased tenant's events only.
    Tenant.objects.filter(id=tenant.id).update(erased_at=timezone.now())
    with tenant_scope(tenant.id):
        tenant.delete()
