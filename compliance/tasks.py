from celery import shared_task

from compliance.export.expiry import purge_expired
from compliance.importing.writing import drop_abandoned_rows
from memories.lanes import BulkTask
from tenants.models import Tenant


@shared_task(base=BulkTask, name="compliance.purge_exports")
def purge_exports() -> None:
    for tenant_id in Tenant.in_service().values_list("id", flat=True):
        purge_expired(tenant_id=tenant_id)


@shared_task(base=BulkTask, name="compliance.drop_abandoned_imports")
def drop_abandoned_imports() -> None:
    for tenant_id in Tenant.in_service().values_list("id", flat=True):
        drop_abandoned_rows(tenant_id=tenant_id)
