from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from compliance.models import Import, ImportProblem
from tenants.actors import Actor
from tenants.errors import NotFound
from tenants.rights import Scope


def visible_imports(actor: Actor) -> QuerySet[Import]:
    """Whoever is limited to a user or to some namespaces sees only their own."""
    actor.require(Scope.MANAGE)
    imports = Import.objects.select_related("job")
    return imports if actor.sees_everything else imports.filter(account_id=actor.account_id)


def get_import(actor: Actor, import_id: UUID | str) -> Import:
    batch = visible_imports(actor).filter(id=import_id).first()
    if batch is None:
        raise NotFound("There is no such import.")
    return batch


def problems_of(batch: Import) -> QuerySet[ImportProblem]:
    return ImportProblem.objects.filter(batch=batch).order_by("row", "id")


def describe_file(batch: Import) -> dict[str, Any]:
    return {
        "format": batch.format,
        "encoding": batch.encoding or None,
        "numbered_by": batch.numbered_by,
        "unknown_columns": batch.unknown_columns,
        "ignored_columns": batch.ignored_columns,
        "total": batch.total,
        "counts": batch.counts,
    }


def describe(batch: Import) -> dict[str, Any]:
    return {
        "id": batch.id,
        "status": batch.status,
        "job_id": batch.job_id,
        "requested_by": batch.requested_by,
        "created_at": batch.created_at,
        "finished_at": batch.finished_at,
        **describe_file(batch),
        "warnings": batch.warnings,
        "done": batch.total if batch.finished_at else sum(batch.counts.values()),
    }
