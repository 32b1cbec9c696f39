"""Written-out SQL, for the few reads of every request where building a queryset takes longer than running it.

A statement may use `%(tenant)s`. Like any query on a tenant's rows, it raises outside a scope.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS
from django.db.models.base import Model, ModelState
from psycopg.sql import quote

from tenants.actors import Actor
from tenants.models import EndUser, TenantRow
from tenants.prepared import run_prepared
from tenants.scope import current_tenant_id

Row = TypeVar("Row", bound=TenantRow)


@cache
def columns_of(model: type[Model], row: str = "") -> str:
    """In place of `*`, for `select_rows`."""
    table = row or model._meta.db_table
    return ", ".join(f'{table}."{field.column}"' for field in model._meta.concrete_fields)


def listed(constants: Iterable[str]) -> str:
    """For `IN`. The planner can match written-out constants to a partial index."""
    return f"({', '.join(quote(str(constant)) for constant in constants)})"


def select_rows(model: type[Row], sql: str, **values: Any) -> list[Row]:
    """The statement selects `columns_of` the model. Further columns become attributes."""
    cursor = run_prepared(sql, _with_tenant(values))
    result = cursor.pgresult
    names = [result.fname(place).decode() for place in range(result.nfields)]
    return [_loaded(model, zip(names, row, strict=True)) for row in cursor.fetchall()]


def select_values(sql: str, **values: Any) -> list[tuple[Any, ...]]:
    return run_prepared(sql, _with_tenant(values)).fetchall()


def _loaded(model: type[Row], columns: Iterable[tuple[str, Any]]) -> Row:
    """As unpickling does it, which is ten times as quick as the constructor."""
    row, state = model.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    vars(row).update(columns, _state=state)
    return row


def visible_sql(row: str) -> str:
    """`Actor.visible` as a condition on the table called `row`. It takes the values of `limits_of`."""
    return f"""{row}.tenant_id = %(tenant)s
        AND (SELECT erased_at FROM {EndUser._meta.db_table} WHERE id = {row}.user_id) IS NULL
        AND (%(bound_user)s::uuid IS NULL OR {row}.user_id IS NULL OR {row}.user_id = %(bound_user)s)
        AND (%(namespaces)s::uuid[] IS NULL OR {row}.namespace_id = ANY(%(namespaces)s))"""


def limits_of(actor: Actor) -> dict[str, Any]:
    namespaces = None if actor.namespace_ids is None else list(actor.namespace_ids)
    return {"bound_user": actor.bound_user_id, "namespaces": namespaces}


def _with_tenant(values: dict[str, Any]) -> dict[str, Any]:
    return {**values, "tenant": current_tenant_id()}
