"""Stores rows a batch at a time. A batch commits whole, and a bad row in it costs only itself."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import DataError, IntegrityError, OperationalError, transaction
from psycopg.errors import ProgramLimitExceeded

from compliance.archive.lineage import copy_id, descends_from, lineage
from compliance.archive.references import References
from compliance.archive.removals import note_removals
from compliance.archive.rows import read_row
from compliance.archive.run import AlreadyThere, LeftOut, Run
from compliance.inventory import STORES
from memories.models import MemoryRecord
from memories.services.changes import Changes, changing
from tenants.errors import Invalid, Refusal
from tenants.scope import tenant_scope

ROWS_PER_BATCH = 200
BYTES_PER_BATCH = 8 * 1024 * 1024

Numbered = list[tuple[int, Any]]
Adder = Callable[[Run, Changes, Any], None]


def read_batches(run: Run, store_name: str, *, report_errors: bool) -> Iterator[Numbered]:
    """Valid rows, each with its line number."""
    model = next(store.model for store in STORES if store.name == store_name)
    batch: Numbered = []
    size = 0
    for number, line in run.archive.lines(store_name):
        try:
            batch.append((number, read_row(model, line, tenant_id=run.actor.tenant_id)))
        except Invalid as refusal:
            if report_errors:
                run.fail(store_name, number, refusal)
        size += len(line)
        if batch and (len(batch) >= ROWS_PER_BATCH or size >= BYTES_PER_BATCH):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def by_owner(batch: Numbered) -> dict[UUID | None, Numbered]:
    groups = defaultdict(list)
    for number, row in batch:
        groups[row.user_id].append((number, row))
    return groups


def store_named(run: Run, store_name: str, batch: Numbered, add: Callable[[Run, Any], bool]) -> None:
    for number, row in batch:
        with tenant_scope(run.actor.tenant_id), _counted(run, store_name, number):
            if not add(run, row):
                raise AlreadyThere


def store_owned(run: Run, store_name: str, batch: Numbered, add: Adder) -> None:
    for source_owner, rows in by_owner(batch).items():
        try:
            if source_owner and source_owner not in run.people:
                raise Invalid("Its person was not imported.", field="user")
            run.actor.require_write(shared=source_owner is None)
            owner_id = run.people[source_owner] if source_owner else None
            with changing(run.actor, owner_id) as changes:
                _store(run, changes, store_name, rows, add, owner_id)
        except Refusal as refusal:
            for number, _ in rows:
                run.fail(store_name, number, refusal)


def _store(run: Run, changes: Changes, store_name: str, batch: Numbered, add: Adder, owner_id: UUID | None) -> None:
    rows = [row for _, row in batch]
    here = type(rows[0]).objects.filter(descends_from(row.id for row in rows), user=owner_id)
    present = set(map(lineage, here.values_list("id", flat=True)))
    references = References(run, rows, owner_id)
    note_removals(run, rows)
    for number, row in batch:
        if lineage(row.id) in present:
            run.report.present[store_name] += 1
            continue
        with _counted(run, store_name, number), _undone_on_failure(changes):
            # A removed memory is stored blank instead.
            if lineage(row.id) in run.removed and not isinstance(row, MemoryRecord):
                raise LeftOut("Left out, because they were deleted or erased here")
            row.id, row.user_id = copy_id(row.id, owner_id), owner_id
            try:
                references.resolve(row)
            except LeftOut:
                run.removed.add(lineage(row.id))
                raise
            add(run, changes, row)
            present.add(lineage(row.id))


@contextmanager
def _counted(run: Run, store_name: str, number: int) -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except AlreadyThere:
        run.report.present[store_name] += 1
    except LeftOut as reason:
        run.report.skipped[store_name] += 1
        run.note(str(reason))
    except Refusal as refusal:
        run.fail(store_name, number, refusal)
    except IntegrityError:
        run.fail(store_name, number, Invalid("Another row already holds its place."))
    except (DataError, OperationalError) as error:
        if not isinstance(error, DataError) and not isinstance(error.__cause__, ProgramLimitExceeded):
            raise
        run.fail(store_name, number, Invalid("It holds a value that is too large to store."))
    else:
        run.report.created[store_name] += 1


@contextmanager
def _undone_on_failure(changes: Changes) -> Iterator[None]:
    """What a savepoint rolled back must not be indexed."""
    saved, endings = dict(changes.saved), list(changes.endings)
    try:
        yield
    except Exception:
        changes.saved, changes.endings = saved, endings
        raise
