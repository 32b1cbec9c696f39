"""Carry out what `rules.reconcile` decides about one statement."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, NamedTuple
from uuid import UUID

from memories.models import (
    EXPIRABLE,
    STANDING,
    Conflict,
    ConflictType,
    Derivation,
    Evidence,
    MemoryRecord,
    Relation,
    Status,
)
from memories.rules.belief import corroborated
from memories.rules.reconcile import PERSONAL_DATA_REASONS, Decision, Outcome, Reason, Slot, decide
from memories.services.changes import Changes
from memories.services.queue import close_conflicts, open_conflict
from memories.services.slots import LoadedSlot, assign_seat, claim_of, live_mates, load_slot, periods_in_seat
from memories.services.transitions import expire_overdue, make_room_in_history, take_seat
from tenants.rights import trust
from tenants.rows import SKIP_DUPLICATES, insert_rows

CONFLICT_TYPES = {
    **dict.fromkeys((Reason.NEEDS_APPROVAL, *PERSONAL_DATA_REASONS), ConflictType.APPROVAL),
    Reason.NOT_UNIQUE: ConflictType.UNIQUENESS,
}


class MessageSpan(NamedTuple):
    message_id: UUID
    start: int
    end: int


@dataclass(frozen=True)
class Reconciled:
    outcome: Outcome
    reason: Reason
    memory: MemoryRecord
    conflict_id: UUID | None = None

    def as_decision(self) -> dict[str, Any]:
        """What a job keeps of it: codes and ids."""
        return {
            "outcome": self.outcome.value,
            "reason": self.reason.value,
            "memory_id": str(self.memory.id),
            "conflict_id": self.conflict_id and str(self.conflict_id),
        }


def reconcile(
    changes: Changes, new: MemoryRecord, *, spans: Sequence[MessageSpan] = (), parents: Sequence[MemoryRecord] = ()
) -> Reconciled:
    """Settle an unsaved record against its slot. The result names the row that now speaks for the statement."""
    _complete(changes, new)
    loaded = load_slot(new, expire_overdue(changes, live_mates(new)), changes.now)
    decision = _decide(changes, new, loaded.slot)
    if decision.same:
        record = loaded.records[decision.same.id]
        conflict_id = _hear_again(changes, record, new, decision)
    elif decision.outcome == Outcome.HISTORICAL:
        record, conflict_id = _file_in_history(changes, new, decision), None
    else:
        record, conflict_id = new, _add(changes, new, decision, loaded)
    if decision.outcome == Outcome.REJECTED:
        link_spans(record, spans, Relation.CORRECTED if record.status != Status.DELETED else Relation.MENTIONS)
    else:
        link_spans(record, spans, Relation.SUPPORTS)
        _link_parents(changes, record, parents)
    return Reconciled(decision.outcome, decision.reason, record, conflict_id)


def link_spans(record: MemoryRecord, spans: Sequence[MessageSpan], relation: str) -> None:
    rows = [Evidence(user_id=record.user_id, memory=record, relation=relation, **span._asdict()) for span in spans]
    insert_rows(rows, SKIP_DUPLICATES)


def _decide(changes: Changes, new: MemoryRecord, slot: Slot) -> Decision:
    """Where a batch's messages share one time, their order decides: going back to an earlier value is no replay."""
    decision = decide(claim_of(new), slot)
    if decision.outcome == Outcome.HISTORICAL and decision.same and decision.same.id in changes.saved:
        ended_before = tuple(old for old in slot.ended if old.id not in changes.saved)
        if any(old.id in changes.saved and old.last_said == new.stated_at for old in slot.standing):
            return decide(claim_of(new), replace(slot, ended=ended_before))
    return decision


def _complete(changes: Changes, new: MemoryRecord) -> None:
    # A clock that runs ahead must not make a statement unbeatable.
    new.last_confirmed_at = new.stated_at = min(new.stated_at, changes.now)
    new.valid_from = new.valid_from or new.stated_at
    if new.expires_at is None and new.namespace.ttl_seconds and not (new.safety or new.pinned):
        new.expires_at = changes.now + timedelta(seconds=new.namespace.ttl_seconds)
    assign_seat(new)


def _hear_again(changes: Changes, record: MemoryRecord, new: MemoryRecord, decision: Decision) -> UUID | None:
    if decision.reason in (Reason.SAID_AGAIN, Reason.ALREADY_WAITING):
        record.confidence = corroborated(record.confidence, by=new.confidence)
        record.corroborations += 1
        if trust(new.source) >= trust(record.source):
            _restate(record, new)
            close_conflicts(changes, record, "said_again", [ConflictType.RECONFIRMATION])
        changes.save(record, "corroborated")
        if record.status in STANDING and record.valid_from == new.valid_from:
            make_room_in_history(changes, record)
    if decision.outcome != Outcome.PENDING:
        return None
    return Conflict.objects.filter(memory=record, resolved_at=None).values_list("id", flat=True).first()


def _restate(record: MemoryRecord, new: MemoryRecord) -> None:
    """What only an equally trusted voice may change by repeating a fact."""
    if new.stated_at >= record.last_confirmed_at:
        record.last_confirmed_at = new.stated_at
        record.decayed_at = max(record.decayed_at, new.stated_at)
        # Saying it again must not be a way to end what never fades.
        if record.expires_at or not (record.safety or record.pinned):
            record.expires_at = new.expires_at or record.expires_at
        record.metadata = record.metadata | new.metadata
        if record.status == Status.ARCHIVED:
            record.status = Status.ACTIVE
    elif new.stated_at < record.stated_at:
        record.stated_at, record.valid_from = new.stated_at, min(new.valid_from, record.valid_from)
    record.source = new.source
    record.confidence = max(record.confidence, new.confidence)
    record.importance = max(record.importance, new.importance)
    record.tags = list(dict.fromkeys([*record.tags, *new.tags]))
    record.safety |= new.safety
    record.pinned |= new.pinned


def _add(changes: Changes, new: MemoryRecord, decision: Decision, loaded: LoadedSlot) -> UUID | None:
    rivals = [loaded.records[claim.id] for claim in decision.rivals]
    if decision.outcome == Outcome.PENDING:
        new.status = Status.PENDING
        changes.save(new, "held", reason=decision.reason.value)
        type = CONFLICT_TYPES.get(decision.reason, ConflictType.CONTRADICTION)
        return open_conflict(changes, new, type, decision.reason, existing=next(iter(rivals), None)).id
    later = [old for old in rivals if old.last_confirmed_at > new.stated_at]
    for old in later:
        old.status = Status.PENDING
        changes.save(old, "held", reason=Reason.LESS_TRUSTED.value)
    waiting = [loaded.records[claim.id] for claim in loaded.slot.pending]
    take_seat(changes, new, [old for old in rivals if old not in later], waiting, "created")
    held = [open_conflict(changes, old, ConflictType.CONTRADICTION, Reason.LESS_TRUSTED, existing=new) for old in later]
    return held[0].id if held else None


def _file_in_history(changes: Changes, new: MemoryRecord, decision: Decision) -> MemoryRecord:
    """Fit a late arrival between the values that held before and after it."""
    before = periods_in_seat(new).filter(valid_from__lte=new.valid_from).order_by("valid_from").last()
    after = periods_in_seat(new).filter(valid_from__gt=new.valid_from).order_by("valid_from").first()
    if before and before.status == Status.SUPERSEDED and claim_of(before).says_the_same(claim_of(new)):
        return before
    ends_nothing = before and (
        before.status in STANDING or (new.negated and claim_of(before).gist != claim_of(new).gist)
    )
    new.status = Status.SUPERSEDED
    new.superseded_by_id = after.id if after else decision.rivals[0].id if decision.rivals else None
    new.valid_to = after.valid_from if after and not ends_nothing else new.valid_from
    changes.save(new, "backfilled", reason=decision.reason.value)
    if new.valid_to > new.valid_from:
        make_room_in_history(changes, new)
    return new


def _link_parents(changes: Changes, record: MemoryRecord, parents: Sequence[MemoryRecord]) -> None:
    parents = [parent for parent in parents if parent.id != record.id]
    links = [Derivation(user_id=record.user_id, child=record, parent=parent) for parent in parents]
    insert_rows(links, SKIP_DUPLICATES)
    stale = next((parent for parent in parents if parent.status in (Status.SUPERSEDED, Status.REJECTED)), None)
    if stale and record.status in EXPIRABLE:
        open_conflict(changes, record, ConflictType.DEPENDANT, "parent_superseded", existing=stale)
