"""Runs other apps' long work as jobs, so that it too is owed in the database, leased, retried and waited for."""

from collections.abc import Callable
from typing import Any, TypeVar
from uuid import UUID

from django.apps import apps
from django.conf import settings
from django.utils.module_loading import import_string

from memories.models import Job, JobKind, Operation
from memories.monitoring.reporting import linked_job
from memories.services.owed import owe, wait_until_settled
from tenants.actors import Actor
from tenants.scope import tenant_scope

Work = TypeVar("Work", bound=Operation)


def begin(*, actor: Actor, operation: Work, perform: Callable[[Work], None], wake_worker: bool = True) -> Work:
    """Save an operation and owe its work, in the caller's transaction.

    `perform` is a module's own function. It runs outside any transaction, sets `finished_at`, and may be run again
    after a crash.
    """
    operation.requested_by = actor.name
    operation.job = Job(
        kind=JobKind.OPERATION,
        actor_name=actor.name,
        ceiling=actor.ceiling,
        payload={"model": operation._meta.label, "perform": f"{perform.__module__}.{perform.__name__}"},
    )
    linked_job(operation.job).save(force_insert=True)
    operation.save()
    owe(operation.job, wake_worker=wake_worker)
    return operation


def kind_of_operation(*, tenant_id: UUID, job_id: UUID) -> str | None:
    """The label of its model, or None if the job is gone."""
    with tenant_scope(tenant_id):
        return Job.objects.filter(id=job_id).values_list("payload__model", flat=True).first()


def perform_operation(job: Job) -> None:
    model: Any = apps.get_model(job.payload["model"])
    with tenant_scope(job.tenant_id):
        operation = model.objects.filter(job=job, finished_at=None).first()
    if operation:
        import_string(job.payload["perform"])(operation)


def wait_for(operation: Operation, *, seconds: float | None = None) -> None:
    """Call it outside any transaction, and read the operation again afterwards."""
    if operation.job_id:
        wait_until_settled(operation.job_id, seconds=settings.MEMPLATFORM_WAIT_SECONDS if seconds is None else seconds)
