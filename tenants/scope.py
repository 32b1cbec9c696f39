"""The tenant that the running transaction works for. A query on a tenant's rows outside a scope raises."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from django.db import connection, models, transaction

from tenants.prepared import run_prepared
from tenants.timeouts import current_timeouts

TENANT_SETTING = "memplatform.tenant"

# Local to the transaction, so that nothing follows a pooled connection.
# Left to choose, PostgreSQL would plan most prepared statements anew each time, for the same plan.
_ENTER = """SELECT set_config(%s, %s, true), set_config('plan_cache_mode', 'force_generic_plan', true),
    set_config('statement_timeout', %s, true), set_config('lock_timeout', %s, true),
    set_config('idle_in_transaction_session_timeout', %s, true)"""

_current: ContextVar[UUID | None] = ContextVar("tenant", default=None)
_notes: ContextVar[dict[object, Any]] = ContextVar("notes")


class NoTenantScope(RuntimeError):
    pass


def current_tenant_id() -> UUID:
    tenant_id = _current.get()
    if tenant_id is None:
        raise NoTenantScope("A tenant's rows were used outside tenant_scope().")
    return tenant_id


def scope_notes() -> dict[object, Any]:
    """Keeps what was read about the tenant until its outermost scope ends."""
    current_tenant_id()
    return _notes.get()


def after_scope(callback: Callable[[], None]) -> None:
    """Call this when the tenant's outermost scope has ended, however it ended."""
    scope_notes().setdefault(after_scope, []).append(callback)


@contextmanager
def tenant_scope(tenant_id: UUID) -> Iterator[None]:
    """One transaction (or savepoint) in which only this tenant's rows exist. Never hold it across a model call."""
    outer = _current.get()
    nested = connection.in_atomic_block
    notes = _notes.get() if outer == tenant_id else {}
    try:
        with transaction.atomic():
            if outer != tenant_id:
                _tell_database(tenant_id)
            tenant_token, notes_token = _current.set(tenant_id), _notes.set(notes)
            try:
                yield
            finally:
                _current.reset(tenant_token)
                _notes.reset(notes_token)
            # The setting outlives a released savepoint; a rolled-back one restores it by itself.
            if nested and outer != tenant_id and not connection.needs_rollback:
                _tell_database(outer)
    finally:
        if outer != tenant_id:
            for callback in notes.get(after_scope, ()):
                callback()


def _tell_database(tenant_id: UUID | None) -> None:
    run_prepared(_ENTER, [TENANT_SETTING, str(tenant_id or ""), *current_timeouts()])


class CurrentTenant(models.Expression):
    """Read when the query runs, not when it is built, so that querysets can be declared at import time."""

    output_field = models.UUIDField()

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [current_tenant_id()]
