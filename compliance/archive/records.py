"""Stores an archive's memories. One is copied as it is, unless this tenant has something to say about its slot."""

from datetime import datetime

from compliance.archive.format import digest_check
from compliance.archive.items import prepare_item
from compliance.archive.lineage import lineage
from compliance.archive.run import LeftOut, Run
from memories.digests import digest
from memories.models import STANDING, Fingerprint, Kind, MemoryRecord, MemoryScope, Status
from memories.services.changes import Changes
from memories.services.proposals import LIST_SUFFIX
from memories.services.reconciliation import reconcile
from memories.services.removal import blank, draft_fingerprint
from memories.services.screening import (
    held_for,
    require_something_left,
    screen_json,
    screen_reviewable,
    screen_statement,
    screen_text,
)
from memories.services.slots import (
    ENDED,
    assign_seat,
    find_clash,
    fingerprints_matching,
    is_many_valued,
    periods_in_seat,
    slot_mates,
)
from tenants.errors import Invalid
from tenants.rights import Scope, Source
from tenants.services.audit import audit

REMOVED = (Status.DELETED, Status.REJECTED)


def add_memory(run: Run, changes: Changes, record: MemoryRecord) -> None:
    record.superseded_by_id = None  # Its successor comes later in the file.
    _hold_to_the_actor(run, record, changes.now)
    if record.status == Status.DELETED:
        blank(record)
        _copy(changes, record)
        return
    if record.kind == Kind.ITEM:
        prepare_item(run, changes, record)
        _copy(changes, record)
        return
    _screen(record)
    if record.summarises_session:
        _add_summary(run, changes, record)
        return
    _seat(record)
    if record.status != Status.REJECTED and _was_removed(run, record):
        _bury(changes, record)
        run.note("Memories kept deleted, because they were deleted, rejected or corrected here")
    elif record.status in STANDING and _is_contested(run, record, changes.now):
        _settle(changes, record)
        run.note("Memories reconciled with what is held here, or held for approval")
    else:
        _yield_periods(run, record)
        _copy(changes, record)


def _hold_to_the_actor(run: Run, record: MemoryRecord, now: datetime) -> None:
    if not run.actor.can(Scope.SHARED_WRITE if record.user_id is None else Scope.WRITE, source=record.source):
        record.source = run.actor.capped(record.source)
        run.note("Memories whose source was lowered to the importer's ceiling")
    # A time in the future would make a statement unbeatable.
    record.stated_at, record.last_confirmed_at = min(record.stated_at, now), min(record.last_confirmed_at, now)
    record.valid_from = min(record.valid_from, now)
    record.updated_at = min(record.updated_at, run.archive.created_at)
    may_overrule = run.actor.can(Scope.REVIEW, source=Source.SYSTEM)
    record.overruled_at = min(record.overruled_at, now) if record.overruled_at and may_overrule else None
    if record.status not in (*STANDING, Status.PENDING):
        ended = record.valid_to or record.valid_from
        record.valid_to = record.valid_from if _needs_approval(run, record) else max(record.valid_from, ended)


def _needs_approval(run: Run, record: MemoryRecord) -> bool:
    """A reviewer's import is their approval. Personal data passes only if this very tenant had let it through."""
    if not run.actor.can(Scope.REVIEW):
        return record.namespace.requires_approval or held_for(record) is not None
    return run.archive.digest_check != digest_check() and held_for(record) is not None


def _screen(record: MemoryRecord) -> None:
    require_something_left(record.content, record.key, record.value)
    record.content, record.value = screen_statement(record.content, record.key or record.entity, record.value)
    record.entity, record.key = screen_reviewable(record.entity), screen_reviewable(record.key)
    record.tags, record.metadata = [screen_text(tag) for tag in record.tags], screen_json(record.metadata)
    if not record.content.strip():
        raise Invalid("There is no text to remember.", field="content")


def _seat(record: MemoryRecord) -> None:
    if record.key:
        was_multi, record.multi = record.multi, is_many_valued(record.namespace, record.key, if_new=record.multi)
        if was_multi and not record.multi:
            # As in extraction: the key is single-valued here, and one allergy must never replace another.
            record.key += LIST_SUFFIX
            record.multi = is_many_valued(record.namespace, record.key, if_new=True)
    assign_seat(record)


def _add_summary(run: Run, changes: Changes, record: MemoryRecord) -> None:
    record.slot = record.seat = digest("summary", record.session_id or record.id)
    outdated = slot_mates(record).filter(status__in=STANDING).exists() and record.status in STANDING
    if outdated or _needs_approval(run, record) or lineage(record.id) in run.removed or _may_be_stale(run, record):
        run.removed.add(lineage(record.id))
        raise LeftOut("Session summaries left out, because they may repeat what is not held here")
    _copy(changes, record)


def _may_be_stale(run: Run, summary: MemoryRecord) -> bool:
    return summary.session_id is None or run.facts_have_ended(summary.user_id)


def _was_removed(run: Run, record: MemoryRecord) -> bool:
    if lineage(record.id) in run.removed:
        return True
    if record.status in STANDING and record.scope == MemoryScope.SESSION and record.session_id is None:
        raise Invalid("Its session was not imported.", field="session")
    prints = Fingerprint.objects.filter(user=record.user_id, digest__in=fingerprints_matching(record))
    later = prints.filter(removed_at__gte=record.last_confirmed_at).values_list("memory", flat=True)
    return any(lineage(memory_id) not in run.memories for memory_id in later)


def _bury(changes: Changes, record: MemoryRecord) -> None:
    """A blank record, so that its evidence is masked in the archive's messages."""
    trace = draft_fingerprint(record, changes.now)
    blank(record)
    record.status, record.valid_to = Status.DELETED, record.valid_from
    changes.save(record, "imported", status=record.status)
    trace.save()


def _is_contested(run: Run, record: MemoryRecord, now: datetime) -> bool:
    mates = slot_mates(record).values_list("id", "seat", "status")
    return (
        _needs_approval(run, record)
        or any(lineage(id) not in run.memories or (seat == record.seat and is_ in STANDING) for id, seat, is_ in mates)
        or ((clash := find_clash(record, now)) is not None and lineage(clash.id) not in run.memories)
    )


def _settle(changes: Changes, record: MemoryRecord) -> None:
    """As if it were said when it was last said. If another record speaks for it, it stays as that one's duplicate."""
    first_said, record.stated_at = record.stated_at, record.last_confirmed_at
    record.overruled_at = None
    speaker = reconcile(changes, record).memory
    record.stated_at = first_said
    if speaker is record:
        record.save(update_fields=["stated_at"])
    elif speaker.status in REMOVED:
        _bury(changes, record)
    else:
        record.status, record.merged = Status.SUPERSEDED, True
        record.superseded_by, record.valid_to = speaker, record.valid_from
        changes.save(record, "merged", into=str(speaker.id))


def _yield_periods(run: Run, record: MemoryRecord) -> None:
    """History ends where this tenant's own begins, so that `as_of` never finds two values."""
    if record.status not in ENDED or record.valid_to is None:
        return
    overlapping = periods_in_seat(record).filter(valid_from__lt=record.valid_to)
    for other_id, begins in overlapping.exclude(valid_to__lte=record.valid_from).values_list("id", "valid_from"):
        if lineage(other_id) not in run.memories:
            record.valid_to = max(record.valid_from, min(record.valid_to, begins))


def _copy(changes: Changes, record: MemoryRecord) -> None:
    """Not `changes.save`: nothing changed just now, so its times stay and no summary is withheld."""
    record.save(force_insert=True)
    audit(actor=changes.actor, action="memory.imported", target=record, status=record.status)
    changes.saved[record.id] = record
