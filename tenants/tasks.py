from typing import Any
from uuid import UUID

from celery import Task

from tenants.models import Tenant


class TenantTask(Task):
    """A task whose first argument is a tenant's id. Its other arguments are ids too: the broker never sees content.

    The task receives the id as a UUID and opens a `tenant_scope` for each of its steps, because one transaction
    around the whole task would stay open across model calls.
    """

    ignore_result = True

    def __call__(self, tenant_id: str, *ids: str) -> Any:
        if not Tenant.objects.filter(id=tenant_id).exists():
            return None
        return super().__call__(UUID(tenant_id), *map(UUID, ids))
