"""Previewing and starting an import. The file itself is never stored."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import IO, Any
from uuid import UUID

from compliance.importing.archives import is_archive, preview_archive, run_archive
from compliance.importing.planning import Plan, plan
from compliance.importing.readers.files import read_file
from compliance.importing.readers.shapes import MOST_BYTES, Options, Problem, Reading, Unreadable
from compliance.importing.reports import describe_file
from compliance.importing.rights import require_importer
from compliance.importing.validating import Item, valid_items
from compliance.importing.writing import write_waiting_rows
from compliance.models import Import, ImportProblem, WaitingRow
from memories.services.operations import begin
from memories.services.screening import screen_text
from tenants.actors import Actor
from tenants.errors import Invalid
from tenants.models import EndUser
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.limits import spend_quota, under_tenant_quota
from tenants.services.namespaces import namespaces_for_read
from tenants.services.owners import find_user, lock_known_users

MESSAGES_AT_ONCE = 100
SAMPLE_ROWS = 5
BATCH = 1000


def preview_import(*, actor: Actor, file: IO[bytes], options: Options) -> dict[str, Any]:
    """What `start_import` would find, with a sample of the rows as they were understood."""
    require_importer(actor)
    if is_archive(file, options):
        return preview_archive(actor=actor, file=file, options=options)
    reading = _read(actor, file, options)
    with tenant_scope(actor.tenant_id):
        items, invalid = valid_items(reading)
        planned = plan(actor, items)
        batch, problems = _draft(actor, reading, invalid, planned)
    return describe_file(batch) | {
        "counts": {"new": len(planned.new), **batch.counts},
        "problems": [vars(problem) for problem in problems],
        "sample": [
            {"row": item.number, "user_id": item.user_id, **item.fields, **(item.message or {})}
            for item in planned.new[:SAMPLE_ROWS]
        ],
    }


def start_import(*, actor: Actor, file: IO[bytes], options: Options, wake_worker: bool = True) -> Import:
    """Set the file's rows waiting, screened and under their owners, and owe the job that writes them.

    An archive is instead imported before this returns, so do not call it inside a transaction.
    """
    require_importer(actor)
    if is_archive(file, options):
        return run_archive(actor=actor, file=file, options=options)
    reading = _read(actor, file, options)
    with tenant_scope(actor.tenant_id):
        items, invalid = valid_items(reading)
        # Locked first, so that an erasure either comes before the plan or finds the waiting rows.
        lock_known_users({item.user_id for item in items})
        planned = plan(actor, items)
        spend_quota(under_tenant_quota(actor), len(planned.new))
        names = {item.user_id for item in planned.new}
        people = [EndUser(external_id=name) for name in sorted(filter(None, names))]
        EndUser.objects.bulk_create(people, ignore_conflicts=True, batch_size=BATCH)
        batch, problems = _draft(actor, reading, invalid, planned)
        begin(actor=actor, operation=batch, perform=write_waiting_rows, wake_worker=wake_worker)
        WaitingRow.objects.bulk_create(_waiting_rows(batch, planned.new, lock_known_users(names)), batch_size=BATCH)
        ImportProblem.objects.bulk_create([ImportProblem(batch=batch, **vars(p)) for p in problems], batch_size=BATCH)
        audit(actor=actor, action="import.requested", target=batch, format=batch.format, count=batch.total)
    return batch


def _read(actor: Actor, file: IO[bytes], options: Options) -> Reading:
    with tenant_scope(actor.tenant_id):  # Both refuse what lies beyond the actor's limits.
        if options.user_id:
            find_user(actor=actor, user_id=options.user_id)
        if options.namespace:
            namespaces_for_read(actor=actor, names=[options.namespace], field="namespace")
    try:
        return read_file(file.read(MOST_BYTES + 1), options)
    except Unreadable as error:
        raise Invalid(str(error), field=error.field) from None


def _draft(actor: Actor, reading: Reading, invalid: list[Problem], planned: Plan) -> tuple[Import, list[Problem]]:
    problems = [*reading.problems, *invalid, *planned.refused]
    batch = Import(
        format=reading.format,
        encoding=reading.encoding,
        numbered_by=reading.numbered_by,
        unknown_columns=_column_names(reading.unknown_columns),
        ignored_columns=_column_names(reading.ignored_columns),
        total=len(planned.new) + planned.known + len(problems),
        counts=dict(+Counter(known=planned.known, failed=len(problems))),
        actor_kind=actor.kind,
        account_id=actor.account_id,
    )
    return batch, sorted(set(problems))


def _column_names(headers: set[str]) -> list[str]:
    return sorted({screen_text(header)[:64] for header in headers})


def _waiting_rows(batch: Import, items: list[Item], users: dict[str | None, UUID]) -> Iterator[WaitingRow]:
    def conversation(position: int) -> object:
        item = items[position]
        return (item.user_id, item.fields, position // MESSAGES_AT_ONCE) if item.message else position

    for _, group in groupby(range(len(items)), conversation):
        positions = list(group)
        first, together = items[positions[0]], [items[position] for position in positions]
        fields = {**first.fields, "marks": [item.mark for item in together]}
        if first.message:
            fields["messages"] = [item.message for item in together]
        owner = users[first.user_id] if first.user_id else None
        yield WaitingRow(batch=batch, user_id=owner, position=positions[0], number=first.number, fields=fields)
