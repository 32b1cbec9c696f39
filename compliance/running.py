"""What the compliance commands share."""

from django.core.management.base import CommandError

from memories.models import JobStatus, Operation
from memories.services.jobs import run_job
from memories.services.operations import wait_for
from tenants.actors import Actor, system_actor
from tenants.models import Tenant
from tenants.scope import tenant_scope


def command_line_actor(slug: str, *, even_if_erased: bool = False) -> Actor:
    tenant = Tenant.objects.filter(slug=slug).first()
    if tenant is None or (tenant.erased_at and not even_if_erased):
        raise CommandError(f"There is no tenant '{slug}'.")
    return system_actor(tenant.id, "command line")


def run_here(operation: Operation) -> None:
    """Do an operation in this process, so that a command needs no worker, and bring the object up to date."""
    while operation.job_id and not operation.finished_at:
        run_job(tenant_id=operation.tenant_id, job_id=operation.job_id)
        wait_for(operation, seconds=1)  # A worker may have taken it, or its retry is not due yet.
        with tenant_scope(operation.tenant_id):
            operation.refresh_from_db()
            if operation.status == JobStatus.FAILED:
                raise CommandError(f"It failed with {operation.job.error if operation.job else 'no job'}.")
