"""Gives bulk-inserted memories the jobs, traces, audit events and review items that a month of use would leave."""

from typing import Any

from django.db import connection

from memories.models import Conflict, ConflictType, Job, JobKind, JobStatus, MemoryRecord, Trace, TraceKind
from tenants.models import AuditEvent, Tenant, TenantRow
from tenants.scope import tenant_scope

_MOMENTS = f"SELECT *, now() - random() * interval '29 days' AS moment FROM {MemoryRecord._meta.db_table}"
# Like `new_id`, it begins with its time in milliseconds.
_ID = "(lpad(to_hex((extract(epoch FROM moment) * 1000)::bigint), 12, '0') || left(md5(random()::text), 20))::uuid"


def fill_activity() -> None:
    with tenant_scope(Tenant.objects.get().id):
        _one_per_memory(
            Job(kind=JobKind.MEMORY, status=JobStatus.COMPLETED, actor_name="benchmark", ceiling="user"),
            finished_at="moment",
            decisions="jsonb_build_array(jsonb_build_object('outcome', 'created', 'reason', 'new', 'memory_id', id))",
        )
        _one_per_memory(
            Trace(kind=TraceKind.SEARCH, actor_name="benchmark", counted=True),
            query="content",
            memory_ids="ARRAY[id]",
            top_score="random()",
            duration_ms="5 + 40 * random()",
        )
        _one_per_memory(
            AuditEvent(action="memory.created", actor_kind="key", actor_name="benchmark", target_type="memoryrecord"),
            target_id="id",
        )
        _one_per_memory(
            Conflict(type=ConflictType.RECONFIRMATION, reason="long_unmentioned"), share=0.05, memory_id="id"
        )
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def _one_per_memory(template: TenantRow, *, share: float = 1, **expressions: str) -> None:
    """Copies of `template`, but for the columns given as SQL over a memory's row. The ORM would take minutes."""
    expressions |= {"id": _ID, "created_at": "moment", "user_id": "user_id", "namespace_id": "namespace_id"}
    columns: dict[str, str] = {}
    values: list[Any] = []
    for field in template._meta.concrete_fields:
        columns[f'"{field.column}"'] = expressions.get(field.attname, f"%s::{field.db_type(connection)}")
        if field.attname not in expressions:
            values.append(field.get_db_prep_save(getattr(template, field.attname), connection))
    with connection.cursor() as cursor:
        cursor.execute(
            f"""INSERT INTO {template._meta.db_table} ({", ".join(columns)}) SELECT {", ".join(columns.values())}
            FROM ({_MOMENTS} WHERE random() < {share} ORDER BY moment) memories""",
            values,
        )
