"""The tenant that the running transaction works for. A query on a tenant's rows outside a scope raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from django.db import connection, models, transaction

TENANT_SETTING = "memplatform.tenant"

_current: ContextVar[UUID | None] = ContextVar("tenant", default=None)


class NoTenantScope(RuntimeError):
    pass


def current_tenant_id() -> UUID:
    tenant_id = _current.get()
    if tenant_id is None:
        raise NoTenantScope("A tenant's rows were used outside tenant_scope().")
    return tenant_id


@contextmanager
def tenant_scope(tenant_id: UUID) -> Iterator[None]:
    """One transaction (or savepoint) in which only this tenant's rows exist. Never hold it across a model call."""
    outer = _current.get()
    nested = connection.in_atomic_block
    with transaction.atomic():
        if outer != tenant_id:
            _tell_database(tenant_id)
        token = _current.set(tenant_id)
        try:
            yield
        finally:
            _current.reset(token)
        # The setting outlives a released savepoint; a rolled-back one restores it by itself.
        if nested and outer != tenant_id and not connection.needs_rollback:
            _tell_database(outer)


def _tell_database(tenant_id: UUID | None) -> None:
    # Local to the transaction, so that it never follows a pooled connection.
    with connection.cursor() as cursor:
        cursor.execute("SELECT set_config(%s, %s, true)", [TENANT_SETTING, str(tenant_id or "")])


class CurrentTenant(models.Expression):
    """Read when the query runs, not when it is built, so that querysets can be declared at import time."""

    output_field = models.UUIDField()

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [current_tenant_id()]
