"""The job of an import. A row's write, mark, count and removal commit together, so a crash loses nothing."""

from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import DataError
from django.db.models import Min
from django.utils import timezone

from compliance.importing.readers.records import TIMES
from compliance.importing.readers.shapes import MOST_ROWS
from compliance.importing.rights import importer_of
from compliance.models import Import, ImportMark, ImportProblem, WaitingRow
from memories.models import Fingerprint
from memories.rules.reconcile import Outcome, Reason
from memories.services.messages import IncomingMessage, add_messages
from memories.services.remembering import Statement, remember
from memories.services.slots import fingerprints_matching
from tenants.actors import Actor, system_actor
from tenants.errors import Invalid, OwnerGone, Refusal
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.owners import lock_owner

ROWS_PER_LOOK_AT_RIGHTS = 50


class _NoNews(Exception):
    """Undoes a write, and names what to count in its place."""


def write_waiting_rows(batch: Import) -> None:
    position = -1
    while True:
        with tenant_scope(batch.tenant_id):
            ahead = WaitingRow.objects.filter(batch=batch, position__gt=position).order_by("position")
            rows = list(ahead.select_related("user")[:ROWS_PER_LOOK_AT_RIGHTS])
            if not rows:
                return _finish(batch)
            actor = _importer_or_refusal(batch)
        for row in rows:
            with suppress(OwnerGone), tenant_scope(batch.tenant_id):
                _settle(batch, row, actor)
        position = rows[-1].position


def drop_abandoned_rows(*, tenant_id: UUID) -> None:
    """A failed import can be retried for as long as its job is kept."""
    with tenant_scope(tenant_id):
        WaitingRow.objects.filter(batch__job=None).delete()


def _importer_or_refusal(batch: Import) -> Actor | Refusal:
    try:
        return importer_of(batch)
    except Refusal as refusal:
        return refusal


def _settle(batch: Import, row: WaitingRow, actor: Actor | Refusal) -> None:
    lock_owner(row.user_id)
    if not WaitingRow.objects.filter(id=row.id).delete()[0]:
        return  # An erasure or another worker has taken it.
    try:
        if isinstance(actor, Refusal):
            raise actor.with_traceback(None)
        with tenant_scope(batch.tenant_id):
            outcomes = _write(actor, row, batch.created_at)
    except (Refusal, DataError, ValueError, OverflowError) as error:
        # Another attempt would fail alike, and hold up the rows behind. Only a refusal's words are free of content.
        refusal = error if isinstance(error, Refusal) else Invalid(f"It cannot be stored: {type(error).__name__}.")
        ImportProblem.objects.create(batch=batch, row=row.number, field=refusal.field, cause=refusal.detail)
        outcomes = Counter(failed=len(row.fields["marks"]))
    tally = Import.objects.select_for_update(no_key=True).get(id=batch.id)
    tally.counts = dict(Counter(tally.counts) + outcomes)
    tally.save(update_fields=["counts"])


def _write(actor: Actor, row: WaitingRow, requested_at: datetime) -> Counter[str]:
    fields = {**row.fields, "user_id": row.user.external_id if row.user else None}
    marks = fields.pop("marks")
    # The same file may be waiting twice.
    known = set(ImportMark.objects.filter(digest__in=marks).values_list("digest", flat=True))
    fresh = [number for number, mark in enumerate(marks) if mark not in known]
    ImportMark.objects.bulk_create(ImportMark(user_id=row.user_id, digest=marks[number]) for number in fresh)
    outcomes = Counter(known=len(known))
    if fresh and "messages" in fields:
        start = _time_for_undated(row, requested_at)
        given = fields.pop("messages")
        messages = [_message(given[number], start + timedelta(microseconds=number)) for number in fresh]
        duplicates = add_messages(actor=actor, messages=messages, **fields).payload["duplicates"]
        outcomes.update(messages=len(messages) - duplicates, known=duplicates)
    elif fresh:
        outcomes[_remember(actor, Statement(**_with_times(fields)), requested_at)] += 1
    return outcomes


def _with_times(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {name: datetime.fromisoformat(fields[name]) for name in TIMES if fields.get(name)}


def _message(fields: dict[str, Any], if_undated: datetime) -> IncomingMessage:
    return IncomingMessage(**_with_times(fields | {"created_at": fields["created_at"] or if_undated.isoformat()}))


def _time_for_undated(row: WaitingRow, requested_at: datetime) -> datetime:
    """In the file's order, and before any of the person's facts was removed, so that none is learned again."""
    removed = Fingerprint.objects.filter(user=row.user_id).aggregate(first=Min("removed_at"))["first"]
    return min(requested_at, removed or requested_at) - timedelta(microseconds=MOST_ROWS - row.position)


def _remember(actor: Actor, statement: Statement, requested_at: datetime) -> str:
    """A row with no date does not show that anything was said anew: it neither corroborates nor undoes a removal."""
    undated = statement.stated_at is None or statement.stated_at > requested_at
    try:
        with tenant_scope(actor.tenant_id):
            result = remember(actor=actor, statement=statement)
            if result.reason == Reason.REPLAY or (
                undated and result.reason in (Reason.SAID_AGAIN, Reason.ALREADY_WAITING)
            ):
                raise _NoNews("known")
            if undated and Fingerprint.objects.filter(
                user=result.memory.user_id, digest__in=fingerprints_matching(result.memory)
            ):
                raise _NoNews(Outcome.REJECTED.value)
    except _NoNews as undone:
        return str(undone)
    return result.outcome.value


def _finish(batch: Import) -> None:
    tally = Import.objects.select_for_update(no_key=True).filter(id=batch.id, finished_at=None).first()
    if tally:
        # Only an erasure takes rows away uncounted.
        tally.counts = dict(Counter(tally.counts) + Counter(erased=tally.total - sum(tally.counts.values())))
        tally.finished_at = timezone.now()
        tally.save(update_fields=["counts", "finished_at"])
        audit(actor=system_actor(batch.tenant_id), action="import.completed", target=tally)
