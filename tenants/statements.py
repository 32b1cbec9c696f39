"""Written-out SQL, for the few reads of every request where building a queryset takes longer than running it.

A statement may use `%(tenant)s`. Like any query on a tenant's rows, it raises outside a scope.
"""

from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models.query import RawQuerySet

from tenants.actors import Actor
from tenants.models import EndUser, TenantRow
from tenants.scope import current_tenant_id

Row = TypeVar("Row", bound=TenantRow)


def select_rows(model: type[Row], sql: str, **values: Any) -> list[Row]:
    """Columns that are not the model's become attributes."""
    return list(RawQuerySet(sql, model, params=_with_tenant(values), using=DEFAULT_DB_ALIAS))  # type: ignore[arg-type]


def select_values(sql: str, **values: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, _with_tenant(values))
        return cursor.fetchall()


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
