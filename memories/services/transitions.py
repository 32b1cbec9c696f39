"""The moves of a record from one status to another, each with all that follows from it."""

from collections.abc import Sequence

from memories.models import Conflict, ConflictType, Evidence, MemoryRecord, Status
from memories.services.changes import Changes
from memories.services.queue import close_conflicts, flag_dependants
from memories.services.slots import claim_of, overlapped_periods


def take_seat(
    changes: Changes, new: MemoryRecord, rivals: Sequence[MemoryRecord], waiting: Sequence[MemoryRecord], action: str
) -> None:
    """Make `new` active in place of its rivals, and settle the pending records that it outdates."""
    if any(new.valid_from <= old.valid_from for old in rivals):
        new.valid_from = max(new.stated_at, *(old.valid_from for old in rivals))
    for old in rivals:
        supersede(changes, old, by=new)
    new.status = Status.ACTIVE
    changes.save(new, action)
    make_room_in_history(changes, new)
    claim = claim_of(new)
    for old in waiting:
        if old.seat != new.seat:
            continue
        if claim_of(old).says_the_same(claim):
            merge(changes, old, into=new)
        elif old.last_confirmed_at <= claim.last_said:
            supersede(changes, old, by=new)
        else:
            disputes = Conflict.objects.filter(memory=old, resolved_at=None)
            disputes.filter(type__in=[ConflictType.CONTRADICTION, ConflictType.APPROVAL]).update(existing=new)


def make_room_in_history(changes: Changes, record: MemoryRecord) -> None:
    """End the earlier periods of a seat where this record's begins, so that `as_of` never finds two values."""
    for old in overlapped_periods(record):
        old.valid_to = max(old.valid_from, record.valid_from)
        if old.status == Status.SUPERSEDED:
            old.superseded_by_id = record.id
        changes.save(old, "period_shortened", by=str(record.id))


def supersede(changes: Changes, old: MemoryRecord, *, by: MemoryRecord) -> None:
    never_held = old.status == Status.PENDING
    old.valid_to = old.valid_from if never_held else max(old.valid_from, by.valid_from)
    old.status = Status.SUPERSEDED
    old.superseded_by_id = by.id
    changes.save(old, "superseded", by=str(by.id))
    close_conflicts(changes, old)
    flag_dependants(changes, old, "parent_superseded")


def merge(changes: Changes, duplicate: MemoryRecord, *, into: MemoryRecord) -> None:
    """Fold a record into one that says the same. Its evidence and its links move across."""
    kept = set(Evidence.objects.filter(memory=into).values_list("message", "start", "end"))
    spans = Evidence.objects.filter(memory=duplicate)
    spans.filter(id__in=[span.id for span in spans if (span.message_id, span.start, span.end) not in kept]).update(
        memory=into
    )
    spans.delete()
    duplicate.child_links.exclude(child__in=[into.id, *into.child_links.values_list("child", flat=True)]).update(
        parent=into
    )
    duplicate.parent_links.exclude(parent__in=[into.id, *into.parent_links.values_list("parent", flat=True)]).update(
        child=into
    )
    duplicate.status, duplicate.merged = Status.SUPERSEDED, True
    duplicate.superseded_by_id, duplicate.valid_to = into.id, duplicate.valid_from
    changes.save(duplicate, "merged", into=str(into.id))
    close_conflicts(changes, duplicate)


def expire(changes: Changes, record: MemoryRecord) -> None:
    ended = max(record.valid_from, record.expires_at or changes.now)
    record.valid_to = record.valid_from if record.status == Status.PENDING else ended
    record.status = Status.EXPIRED
    changes.save(record, "expired")
    close_conflicts(changes, record)


def expire_overdue(changes: Changes, records: Sequence[MemoryRecord]) -> list[MemoryRecord]:
    """Tidy those that the sweep has not reached, which frees their seats. Returns the rest."""
    for record in records:
        if record.status_at(changes.now) != record.status:
            expire(changes, record)
    return [record for record in records if record.status != Status.EXPIRED]
