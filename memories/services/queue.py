"""Opening and closing review items, and the cascade that opens them for dependants."""

from collections.abc import Collection
from uuid import UUID

from django.dispatch import Signal

from memories.models import EXPIRABLE, Conflict, ConflictType, Derivation, MemoryRecord
from memories.services.changes import Changes
from tenants.models import EndUser
from tenants.services.audit import audit
from tenants.services.owners import exclude_personal_changes
from tenants.statements import columns_of, select_rows, select_values

# Doubts about a record that stands, as against reasons why one is waiting.
DOUBTS = (ConflictType.DEPENDANT, ConflictType.RECONFIRMATION, ConflictType.FEEDBACK)
OBSOLETE = "obsolete"

# Sent inside the transaction, with the `ids` of the items that a change to their `record` closed, and the `action`.
conflicts_closed = Signal()

_CLOSE = f"""UPDATE {Conflict._meta.db_table} SET resolved_at = %(now)s, resolved_by = %(by)s, action = %(action)s
    WHERE tenant_id = %(tenant)s AND memory_id = %(memory)s AND type = ANY(%(types)s) AND resolved_at IS NULL
    RETURNING id"""
_CHILDREN = f"""SELECT {columns_of(MemoryRecord, "child")} FROM {Derivation._meta.db_table} link
    JOIN {MemoryRecord._meta.db_table} child ON child.id = link.child_id
    WHERE link.tenant_id = %(tenant)s AND link.parent_id = ANY(%(parents)s)
    AND (SELECT erased_at FROM {EndUser._meta.db_table} WHERE id = child.user_id) IS NULL"""


def open_conflict(
    changes: Changes, record: MemoryRecord, type: str, reason: str, existing: MemoryRecord | None = None
) -> Conflict:
    """A record has one open item of each type, however often the cause recurs."""
    conflict = Conflict(
        user_id=record.user_id,
        namespace_id=record.namespace_id,
        memory=record,
        existing=existing,
        type=type,
        reason=reason,
    )
    Conflict.objects.bulk_create([conflict], ignore_conflicts=True)
    stored = Conflict.objects.filter(memory=record, type=type).latest("id")
    if stored.id == conflict.id:
        audit(actor=changes.actor, action="conflict.opened", target=conflict, type=type, reason=reason)
    return stored


def close_conflicts(
    changes: Changes, record: MemoryRecord, action: str = OBSOLETE, types: Collection[str] = ConflictType.values
) -> None:
    values = {"now": changes.now, "by": changes.actor.name, "action": action, "types": [str(type) for type in types]}
    if ids := [id for (id,) in select_values(_CLOSE, memory=record.id, **values)]:
        conflicts_closed.send(Conflict, ids=ids, record=record, action=action)


def flag_dependants(changes: Changes, changed: MemoryRecord, reason: str) -> None:
    """Send everything built on a record, at any depth, to review.

    It only adds rows, so it needs no lock on a dependant that has another owner, only the gate. An erased person's
    are left out, since the purge may delete them before this commits.
    """
    seen: set[UUID | None] = {changed.id, changed.superseded_by_id}
    parents = [changed.id]
    while parents:
        found = select_rows(MemoryRecord, _CHILDREN, parents=parents)
        children = {child.id: child for child in found if child.id not in seen}
        if changed.user_id is None and any(child.user_id for child in children.values()):
            exclude_personal_changes()
        for child in children.values():
            if child.status_at(changes.now) in EXPIRABLE:
                open_conflict(changes, child, ConflictType.DEPENDANT, reason, existing=changed)
        seen.update(children)
        parents = list(children)
