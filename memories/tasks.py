from functools import partial
from uuid import UUID

from celery import shared_task

from memories.lanes import BulkTask, BulkTenantTask, run_in_lane
from memories.services import jobs, upkeep, waking
from memories.services.indexing import embed_missing
from memories.services.operations import kind_of_operation
from memories.services.summaries import background, cascade
from tenants.models import Tenant
from tenants.tasks import TenantTask

# One tenant's backlog takes a few rounds at a time, so that other tenants are swept in between.
ROUNDS_PER_SWEEP = 5
SWEEP_SECONDS = 60


@shared_task(base=TenantTask, name=waking.RUN_JOB_TASK)
def run_job(tenant_id: UUID, job_id: UUID) -> None:
    jobs.run_job(tenant_id=tenant_id, job_id=job_id)


@shared_task(base=TenantTask, name=waking.RUN_OPERATION_TASK)
def run_operation(tenant_id: UUID, job_id: UUID) -> None:
    if kind := kind_of_operation(tenant_id=tenant_id, job_id=job_id):
        work = partial(jobs.run_job, tenant_id=tenant_id, job_id=job_id)
        run_in_lane(lane=kind, tenant_id=tenant_id, key=job_id, work=work)


@shared_task(base=BulkTenantTask, name=cascade.SUMMARISE_TASK, lane="summaries")
def summarise_session(tenant_id: UUID, session_id: UUID) -> None:
    background.summarise_session(tenant_id=tenant_id, session_id=session_id)


@shared_task(name="memories.wake_overdue_jobs")
def wake_overdue_jobs() -> None:
    waking.wake_overdue()


@shared_task(base=BulkTask, name="memories.sweep_tenants")
def sweep_tenants() -> None:
    for tenant_id in Tenant.in_service().values_list("id", flat=True):
        sweep_tenant.apply_async((str(tenant_id),), expires=SWEEP_SECONDS)


@shared_task(base=BulkTenantTask, name="memories.sweep_tenant")
def sweep_tenant(tenant_id: UUID) -> None:
    embed_missing(tenant_id=tenant_id)
    for _ in range(ROUNDS_PER_SWEEP):
        if not upkeep.sweep_tenant(tenant_id=tenant_id):
            return
