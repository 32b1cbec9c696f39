from uuid import UUID

from celery import shared_task

from memories.services import jobs, owed, upkeep
from memories.services.indexing import embed_missing
from memories.services.summaries import background, cascade
from tenants.models import Tenant
from tenants.tasks import TenantTask

# One tenant's backlog takes a few rounds at a time, so that live writes get a worker in between.
ROUNDS_PER_SWEEP = 5
SWEEP_SECONDS = 60


@shared_task(base=TenantTask, name=owed.RUN_JOB_TASK)
def run_job(tenant_id: UUID, job_id: UUID) -> None:
    jobs.run_job(tenant_id=tenant_id, job_id=job_id)


@shared_task(base=TenantTask, name=cascade.SUMMARISE_TASK)
def summarise_session(tenant_id: UUID, session_id: UUID) -> None:
    background.summarise_session(tenant_id=tenant_id, session_id=session_id)


@shared_task(name="memories.wake_overdue_jobs")
def wake_overdue_jobs() -> None:
    owed.wake_overdue()


@shared_task(name="memories.sweep_tenants")
def sweep_tenants() -> None:
    for tenant_id in Tenant.in_service().values_list("id", flat=True):
        sweep_tenant.apply_async((str(tenant_id),), expires=SWEEP_SECONDS)


@shared_task(base=TenantTask, name="memories.sweep_tenant")
def sweep_tenant(tenant_id: UUID) -> None:
    embed_missing(tenant_id=tenant_id)
    for _ in range(ROUNDS_PER_SWEEP):
        if not upkeep.sweep_tenant(tenant_id=tenant_id):
            return
