"""Pinning, archiving and feedback: changes to how a memory is served, not to what it says."""

from uuid import UUID

from memories.models import STANDING, ConflictType, MemoryRecord, Status
from memories.retrieval.privacy import owner_opted_out
from memories.rules.belief import FADED_IMPORTANCE, after_feedback
from memories.services.changes import Changes, changing_memory
from memories.services.queue import close_conflicts, open_conflict
from memories.services.screening import screen_text
from tenants.actors import Actor
from tenants.errors import WrongState
from tenants.rights import Scope


def pin_memory(*, actor: Actor, memory_id: UUID, pinned: bool) -> MemoryRecord:
    with changing_memory(actor, memory_id) as (changes, record):
        _require(changes, record, *STANDING)
        if record.pinned != pinned:
            record.pinned, record.decayed_at = pinned, changes.now
            changes.save(record, "pinned" if pinned else "unpinned")
    return record


def archive_memory(*, actor: Actor, memory_id: UUID) -> MemoryRecord:
    with changing_memory(actor, memory_id) as (changes, record):
        _require(changes, record, Status.ACTIVE)
        if record.safety:
            actor.require(Scope.REVIEW)
        archive(changes, record, "requested")
    return record


def archive(changes: Changes, record: MemoryRecord, reason: str) -> None:
    record.status = Status.ARCHIVED
    changes.save(record, "archived", reason=reason)
    close_conflicts(changes, record, types=[ConflictType.RECONFIRMATION])


def restore_memory(*, actor: Actor, memory_id: UUID) -> MemoryRecord:
    """An archived record kept its seat, and would have been superseded had the fact changed, so this is always safe."""
    with changing_memory(actor, memory_id) as (changes, record):
        _require(changes, record, Status.ARCHIVED)
        record.status, record.decayed_at, record.last_accessed_at = Status.ACTIVE, changes.now, changes.now
        record.importance = max(record.importance, 3 * FADED_IMPORTANCE)
        changes.save(record, "restored")
    return record


def give_feedback(*, actor: Actor, memory_id: UUID, helpful: bool, comment: str = "") -> MemoryRecord:
    """Anyone who writes may report a memory as wrong. Only those who may change it also move its confidence."""
    actor.require(Scope.WRITE)
    with changing_memory(actor, memory_id) as (changes, record):
        _require_status(changes, record, *STANDING)
        if actor.can(Scope.WRITE, shared=record.user_id is None, source=record.source):
            record.confidence = after_feedback(record.confidence, helpful=helpful)
        changes.save(record, "found_helpful" if helpful else "found_wrong")
        if not helpful:
            conflict = open_conflict(changes, record, ConflictType.FEEDBACK, "reported_wrong")
            # Words about one person must not end up on a row that has no owner to be erased with.
            if comment and record.user_id and not owner_opted_out(record.user_id):
                conflict.comment = screen_text(comment)
                conflict.save(update_fields=["comment"])
    return record


def _require(changes: Changes, record: MemoryRecord, *statuses: str) -> None:
    changes.actor.require_write(shared=record.user_id is None, source=record.source)
    _require_status(changes, record, *statuses)


def _require_status(changes: Changes, record: MemoryRecord, *statuses: str) -> None:
    if (status := record.status_at(changes.now)) not in statuses:
        raise WrongState(f"This memory is {status}, and this needs one that is {' or '.join(statuses)}.")
