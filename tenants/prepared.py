"""Runs the statements that every request repeats. PostgreSQL takes longer to plan them than to run them."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import psycopg
from django.db import connection
from django.db.backends.utils import CursorWrapper


class _PreparingCursor(psycopg.Cursor[Any]):
    """Binary results spare parsing, and JSON comes back decoded. With no `prepare_threshold`, nothing is prepared."""

    def execute(self, query: Any, params: Any = None, **_: Any) -> Self:
        return super().execute(query, params, prepare=True, binary=True)


def run_prepared(sql: str, values: Mapping[str, Any] | Sequence[Any]) -> CursorWrapper:
    """`sql` must not vary with its values, and must name its columns: after a migration, a `*` would fail."""
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    with connection.wrap_database_errors:
        bare: Any = _PreparingCursor(connection.connection)
    cursor = connection.make_debug_cursor(bare) if connection.queries_logged else connection.make_cursor(bare)
    cursor.execute(sql, values)
    return cursor
