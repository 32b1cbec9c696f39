"""Makes a crowd by copying a few people's rows inside the database, which is far quicker than inserting each."""

from typing import Any

from django.conf import settings

from memories.models import IndexState, MemoryRecord, SearchEntry
from memplatform.datadir import DataDir
from memplatform.embedded.postgres import connect_as_superuser
from tenants.models import EndUser

# It keeps the time at the start of an id, and differs for each copy.
_COPIED_ID = "(left(replace({0}::text, '-', ''), 16) || left(md5({0}::text || copy), 16))::uuid"
_COPIED = {name: _COPIED_ID.format(name) for name in ("id", "user_id", "memory_id")}
_COPIED["external_id"] = "external_id || '-' || copy"


def clone_everyone(*, copies: int) -> None:
    """Call it while the database holds only people who have memories and no messages."""
    with connect_as_superuser(DataDir(settings.MEMPLATFORM_DATA_DIR), database="memplatform") as server:
        # Copies of consistent rows need no foreign key checks.
        server.execute("SET session_replication_role = replica")
        for model in (EndUser, MemoryRecord, IndexState, SearchEntry):
            server.execute(_copy(model, copies).encode())


def _copy(model: Any, copies: int) -> str:
    columns = [field.column for field in model._meta.concrete_fields]
    quoted = [f'"{column}"' for column in columns]
    values = [_COPIED.get(column, name) for column, name in zip(columns, quoted, strict=True)]
    table = model._meta.db_table
    return f"""INSERT INTO {table} ({", ".join(quoted)})
        SELECT {", ".join(values)} FROM generate_series(1, {copies}) AS copy, {table} ORDER BY copy"""
