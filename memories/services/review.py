"""A person's decisions: confirming a memory and resolving a review item."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any
from uuid import UUID

from memories.models import STANDING, Conflict, MemoryRecord, Status
from memories.retrieval.conflicts import get_conflict
from memories.rules.belief import CONFIRMED_CONFIDENCE
from memories.rules.reconcile import rivals_of
from memories.services.changes import Changes, changing, changing_memory
from memories.services.correction import correct, vouch_for
from memories.services.queue import DOUBTS, close_conflicts
from memories.services.removal import delete, reject
from memories.services.screening import screen_text
from memories.services.slots import claim_of, find_clash, live_mates
from memories.services.transitions import expire_overdue, take_seat
from tenants.actors import Actor
from tenants.errors import Invalid, WrongState
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.audit import audit


class Action(StrEnum):
    KEEP_EXISTING = "keep_existing"
    ACCEPT_NEW = "accept_new"
    KEEP_BOTH = "keep_both"
    CORRECT = "correct"
    DELETE = "delete"


def actions_for(conflict: Conflict) -> list[Action]:
    if conflict.resolved_at:
        return []
    record, existing = conflict.memory, conflict.existing
    if conflict.type in DOUBTS:
        return [Action.KEEP_EXISTING, Action.CORRECT, Action.DELETE]
    can_coexist = existing is not None and existing.seat != record.seat
    both = [Action.KEEP_BOTH] if can_coexist else []
    return [Action.KEEP_EXISTING, Action.ACCEPT_NEW, *both, Action.CORRECT, Action.DELETE]


def confirm_memory(*, actor: Actor, memory_id: UUID) -> MemoryRecord:
    """Vouch for a memory. A pending one is accepted."""
    with changing_memory(actor, memory_id) as (changes, record):
        actor.require(Scope.REVIEW, shared=record.user_id is None, source=record.source)
        if record.summarises_session and not record.content:
            raise WrongState("This summary is being written again.")
        status = record.status_at(changes.now)
        if status == Status.PENDING:
            _accept(changes, record)
            close_conflicts(changes, record, Action.ACCEPT_NEW)
        elif status in STANDING:
            _confirm(changes, record)
        else:
            raise WrongState(f"This memory is {status}, so it cannot be confirmed.")
    return record


def resolve_conflict(
    *, actor: Actor, conflict_id: UUID, action: str, fields: Mapping[str, Any] | None = None, comment: str = ""
) -> Conflict:
    with tenant_scope(actor.tenant_id), changing(actor, get_conflict(actor, conflict_id).user_id) as changes:
        # Read again under the lock: of two people on one item, the second finds it resolved.
        conflict = get_conflict(actor, conflict_id)
        actor.require(Scope.REVIEW, shared=conflict.user_id is None)
        _check(changes, conflict, action, fields)
        conflict.resolved_at, conflict.resolved_by = changes.now, actor.name
        conflict.action, conflict.comment = action, screen_text(comment)
        conflict.save()
        audit(actor=actor, action="conflict.resolved", target=conflict, resolution=action)
        _carry_out(changes, conflict, Action(action), fields or {})
    return conflict


def _check(changes: Changes, conflict: Conflict, action: str, fields: Mapping[str, Any] | None) -> None:
    if conflict.resolved_at:
        raise WrongState(f"This item was already resolved by {conflict.resolved_by}.")
    if conflict.memory.status_at(changes.now) == Status.EXPIRED:
        raise WrongState("The memory has expired, so there is nothing left to decide.")
    if action not in (allowed := actions_for(conflict)):
        raise Invalid(f"This item allows only: {', '.join(allowed)}.", field="action")
    if (action == Action.CORRECT) != bool(fields):
        raise Invalid("The action 'correct', and no other, takes the corrected fields.", field="memory")
    changes.actor.require(Scope.REVIEW, source=conflict.memory.source)


def _carry_out(changes: Changes, conflict: Conflict, action: Action, fields: Mapping[str, Any]) -> None:
    record = conflict.memory
    if action == Action.CORRECT:
        correct(changes, record, fields)
    if action == Action.DELETE:
        delete(changes, record)
    elif conflict.type in DOUBTS:
        _confirm(changes, record)
    elif action == Action.KEEP_EXISTING:
        reject(changes, record)
    else:
        _accept(changes, record, spare=conflict.existing if action == Action.KEEP_BOTH else None)


def _confirm(changes: Changes, record: MemoryRecord) -> None:
    record.confidence = max(record.confidence, CONFIRMED_CONFIDENCE)
    record.decayed_at = changes.now
    vouch_for(changes, record)
    changes.save(record, "confirmed")
    close_conflicts(changes, record, "confirmed", DOUBTS)


def _accept(changes: Changes, record: MemoryRecord, spare: MemoryRecord | None = None) -> None:
    """Seat a record against whatever stands now, which may no longer be what it was first held against."""
    mates = {mate.id: mate for mate in expire_overdue(changes, live_mates(record))}
    standing = tuple(claim_of(mate) for mate in mates.values() if mate.status in STANDING)
    rivals = [mates[claim.id] for claim in rivals_of(claim_of(record), standing, multi=record.multi)]
    rivals += filter(None, [find_clash(record, changes.now)])
    rivals = [old for old in rivals if old != spare]
    for old in rivals:
        changes.actor.require(Scope.REVIEW, source=old.source)
    vouch_for(changes, record)
    waiting = [mate for mate in mates.values() if mate.status == Status.PENDING]
    take_seat(changes, record, rivals, waiting, "accepted")
