"""Prepared writes, for the rows of every message and statement. The ORM takes longer to build them than to run them."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

from tenants.prepared import run_prepared
from tenants.scope import current_tenant_id

SKIP_DUPLICATES = "ON CONFLICT DO NOTHING"


def insert_rows(rows: Sequence[Model], on_conflict: str = "") -> None:
    """As `bulk_create`, for rows of one model."""
    current_tenant_id()
    if not rows:
        return
    model = type(rows[0])
    sql = f"{_insert_sql(model)} {on_conflict}"
    first, *rest = (_values(row, model._meta.concrete_fields) for row in rows)
    cursor = run_prepared(sql, first)
    if rest:
        cursor.executemany(sql, rest)
    for row in rows:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def overwriting(model: type[Model], names: Sequence[str]) -> str:
    """For `insert_rows`: a row that is there already takes these fields."""
    columns = [field.column for field in model._meta.concrete_fields if field.attname in names]
    return "ON CONFLICT (id) DO UPDATE SET " + ", ".join(f'"{column}" = excluded."{column}"' for column in columns)


def update_row(row: Model, names: Sequence[str] = ()) -> None:
    """Write these fields, or all of them, of a stored row whose owner is locked."""
    fields = [f for f in row._meta.concrete_fields if not f.primary_key and (not names or f.name in names)]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    sql = f"UPDATE {row._meta.db_table} SET {changes} WHERE id = %s AND tenant_id = %s"
    if not run_prepared(sql, [*_values(row, fields), row.pk, current_tenant_id()]).rowcount:
        raise LookupError(f"{row} is not stored.")


@cache
def _insert_sql(model: type[Model]) -> str:
    columns = [f'"{field.column}"' for field in model._meta.concrete_fields]
    return f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"


def _values(row: Model, fields: Sequence["Field[Any, Any]"]) -> list[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    return [field.get_db_prep_save(getattr(row, field.attname), database) for field in fields]
