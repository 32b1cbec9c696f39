"""Finds what was deleted or erased here, though its row may be gone, so that an older archive does not restore it."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from compliance.archive.lineage import descends_from, lineage
from compliance.archive.run import Run
from compliance.models import Erasure, ErasureScope
from memories.models import MemoryRecord, Session, StateEntry
from tenants.models import AuditEvent

REMOVING = ("memory.deleted", "memory.rejected", "session.deleted")


def note_removals(run: Run, rows: Sequence[Any]) -> None:
    """Call it under the owner's lock, with rows of one store."""
    partial = Erasure.objects.filter(scope__in=[ErasureScope.SESSION, ErasureScope.MEMORY])
    fresh = partial.filter(finished_at=None) | partial.filter(finished_at__gte=run.archive.created_at)
    for erasure_id, doomed in fresh.exclude(id__in=run.erasures_seen).values_list("id", "doomed"):
        run.erasures_seen.add(erasure_id)
        run.removed.update(lineage(UUID(each)) for ids in doomed.values() for each in ids)
    if isinstance(rows[0], MemoryRecord | Session):
        events = AuditEvent.objects.filter(descends_from((row.id for row in rows), "target_id"), action__in=REMOVING)
        run.removed.update(map(lineage, events.values_list("target_id", flat=True)))
    elif isinstance(rows[0], StateEntry):
        of_sessions = descends_from((row.session_id for row in rows), "target_id")
        events = AuditEvent.objects.filter(of_sessions, action="state.deleted")
        run.removed.update(lineage(UUID(details["entry"])) for details in events.values_list("details", flat=True))
