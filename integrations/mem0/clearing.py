"""Deleting all that a selection names, or nothing."""

from integrations.mem0.selection import Selection
from memories.models import Status
from memories.services.changes import changing
from memories.services.removal import delete
from tenants.actors import Actor
from tenants.scope import tenant_scope


def delete_selected(*, actor: Actor, selection: Selection) -> int:
    """Superseded and pending memories go too, or their text would stay readable in a history."""
    actor.require_write(shared=False)
    with tenant_scope(actor.tenant_id):
        left = selection.records(actor).exclude(status=Status.DELETED).order_by("id")
        first = left.first()
        if first is None:
            return 0
        with changing(actor, first.user_id) as changes:
            ids = list(left.values_list("id", flat=True))
            for memory_id in ids:
                # Read each anew: deleting one also deletes the duplicates that were merged into it.
                if record := left.filter(id=memory_id).first():
                    actor.require_write(shared=False, source=record.source)
                    delete(changes, record)
    return len(ids)
