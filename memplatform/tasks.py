from celery import shared_task

from memories.lanes import BulkTask
from memplatform.observability import backlogs


@shared_task(base=BulkTask, name="memplatform.count_review_backlog")
def count_review_backlog() -> None:
    backlogs.count_review_backlog()
