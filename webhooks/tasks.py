from celery import shared_task

from memories.lanes import BulkTask
from webhooks.services import delivering


@shared_task(name="webhooks.start_senders")
def start_senders() -> None:
    delivering.start_senders()


@shared_task(base=BulkTask, name="webhooks.purge_old_deliveries")
def purge_old_deliveries() -> None:
    delivering.purge_old_deliveries()
