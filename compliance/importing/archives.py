"""The product's own zip. It holds many people and cannot be screened as a whole, so it never waits in the database.

Whoever sent it imports it there and then. After a crash they send it again, and what is present already is skipped.
"""

from typing import IO, Any

from django.utils import timezone

from compliance.archive.importing import import_archive, inspect_archive
from compliance.archive.report import ArchiveReport
from compliance.importing.readers.shapes import Options
from compliance.importing.reports import describe_file
from compliance.models import Import, ImportProblem
from tenants.actors import Actor, system_actor
from tenants.errors import Invalid
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.limits import spend_quota, under_tenant_quota

ZIP_MARK = b"PK\x03\x04"


def is_archive(file: IO[bytes], options: Options) -> bool:
    start = file.read(len(ZIP_MARK))
    file.seek(0)
    return options.format == "archive" or (options.format is None and start == ZIP_MARK)


def preview_archive(*, actor: Actor, file: IO[bytes], options: Options) -> dict[str, Any]:
    batch, counts = _draft(actor, file, options)
    return describe_file(batch) | {"counts": counts, "problems": [], "sample": []}


def run_archive(*, actor: Actor, file: IO[bytes], options: Options) -> Import:
    """Call it outside any transaction."""
    batch, counts = _draft(actor, file, options)
    with tenant_scope(actor.tenant_id):
        spend_quota(under_tenant_quota(actor), counts.get("messages", 0) + counts.get("memories", 0))
        batch.save()
        audit(actor=actor, action="import.requested", target=batch, format=batch.format, count=batch.total)

    def update(**fields: Any) -> None:
        with tenant_scope(actor.tenant_id):
            Import.objects.filter(id=batch.id).update(**fields)

    try:
        report = import_archive(
            actor=actor, file=file, on_progress=lambda done, _: update(counts={"read": done}, alive_at=timezone.now())
        )
    except BaseException:
        update(alive_at=None)
        raise
    with tenant_scope(actor.tenant_id):
        _finish(batch, report)
    return batch


def _finish(batch: Import, report: ArchiveReport) -> None:
    outcomes = {"created": report.created, "known": report.present, "skipped": report.skipped, "failed": report.failed}
    batch.counts = {name: stores.total() for name, stores in outcomes.items() if stores.total()}
    batch.warnings, batch.finished_at = report.warnings, timezone.now()
    batch.save(update_fields=["counts", "warnings", "finished_at"])
    ImportProblem.objects.bulk_create(
        ImportProblem(
            batch=batch, row=error.line, field=f"{error.file} {error.field}".strip()[:100], cause=error.detail
        )
        for error in report.errors
    )
    audit(actor=system_actor(batch.tenant_id), action="import.completed", target=batch)


def _draft(actor: Actor, file: IO[bytes], options: Options) -> tuple[Import, dict[str, int]]:
    if named := [name for name, value in vars(options).items() if value and name != "format"]:
        raise Invalid("An archive is imported as it is, so this option does not apply.", field=named[0])
    counts = inspect_archive(file).counts
    file.seek(0)
    batch = Import(
        tenant_id=actor.tenant_id,
        format="archive",
        total=sum(counts.values()),
        alive_at=timezone.now(),
        requested_by=actor.name,
        actor_kind=actor.kind,
        account_id=actor.account_id,
    )
    return batch, counts
