from celery import shared_task

from evaluation.measuring.scratch import remove_abandoned
from evaluation.services import schedules
from memories.lanes import BulkTask
from tenants.models import Tenant


@shared_task(base=BulkTask, name="evaluation.start_due_runs")
def start_due_runs() -> None:
    for tenant_id in Tenant.in_service().values_list("id", flat=True):
        schedules.start_due_runs(tenant_id=tenant_id)


@shared_task(base=BulkTask, name="evaluation.remove_scratch_tenants")
def remove_scratch_tenants() -> None:
    remove_abandoned()
