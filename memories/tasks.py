from uuid import UUID

from celery import shared_task

from memories.services import jobs, owed
from memories.services.indexing import embed_missing
from tenants.models import Tenant
from tenants.tasks import TenantTask


@shared_task(base=TenantTask, name=owed.RUN_JOB_TASK)
def run_job(tenant_id: UUID, job_id: UUID) -> None:
    jobs.run_job(tenant_id=tenant_id, job_id=job_id)


@shared_task(name="memories.wake_overdue_jobs")
def wake_overdue_jobs() -> None:
    owed.wake_overdue()


@shared_task(name="memories.embed_missing")
def embed_missing_vectors() -> None:
    for tenant_id in Tenant.objects.filter(erased_at=None).values_list("id", flat=True):
        embed_missing(tenant_id=tenant_id)
