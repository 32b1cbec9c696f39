import os
import time
from datetime import datetime
from typing import Any, ClassVar, Self, TypeVar
from uuid import UUID

from django.db import models

from tenants.scope import CurrentTenant, current_tenant_id

Row = TypeVar("Row", bound=models.Model)


def new_id() -> UUID:
    """A version 7 UUID: opaque to callers, yet in order of creation, which keeps indexes compact and cursors simple."""
    milliseconds, nanoseconds = divmod(time.time_ns(), 1_000_000)
    fraction = nanoseconds * 4096 // 1_000_000
    random = int.from_bytes(os.urandom(8)) >> 2
    return UUID(int=milliseconds << 80 | 7 << 76 | fraction << 64 | 2 << 62 | random)


def first_id_at(moment: datetime) -> UUID:
    """Every id made before this moment is lower, so an index on ids also serves ranges of time."""
    return UUID(int=max(0, int(moment.timestamp() * 1000)) << 80)


class Identified(models.Model):
    id = models.UUIDField(primary_key=True, default=new_id, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        # The admin's log and error reports keep this text for good, so it never holds content.
        return f"{self._meta.verbose_name} {self.pk}"


class ScopedRows(models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(tenant_id=CurrentTenant())


class TenantRow(Identified):
    """A row of one tenant. `tenants.isolation` puts every such table under row-level security."""

    # An index on the tenant alone would tempt the planner away from the owner's far smaller one.
    tenant = models.ForeignKey("tenants.Tenant", models.CASCADE, related_name="+", db_index=False, editable=False)

    objects: ClassVar[ScopedRows[Self]] = ScopedRows()

    class Meta:
        abstract = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if kwargs and self.tenant_id is None:
            self.tenant_id = current_tenant_id()
