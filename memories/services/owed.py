"""The database is the record of work owed; the broker only wakes workers, and may lose a wake-up."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from uuid import UUID, uuid4

from celery import current_app
from django.db import DatabaseError, connection, transaction
from django.db.models import Q
from django.utils import timezone

from memories.models import Job, OwedJob
from memories.services.rows import insert_rows
from tenants.prepared import run_prepared

logger = logging.getLogger(__name__)

RUN_JOB_TASK = "memories.run_job"
WAKE_AGAIN_AFTER = timedelta(seconds=5)
LEASE = timedelta(seconds=20)
SWEEP_BATCH = 200


def owe(job: Job, *, wake_worker: bool = True) -> None:
    wake_at = timezone.now() + (WAKE_AGAIN_AFTER if wake_worker else LEASE)
    insert_rows([OwedJob(job=job, tenant_id=job.tenant_id, wake_at=wake_at)])
    if wake_worker:
        transaction.on_commit(lambda: wake(job.tenant_id, job.id))


def wake(tenant_id: UUID, job_id: UUID) -> bool:
    try:
        current_app.send_task(RUN_JOB_TASK, args=[str(tenant_id), str(job_id)], ignore_result=True)
    except Exception as error:  # The write is committed, and no failure of the broker may undo its acknowledgement.
        logger.warning("Job %s waits for the sweep: the broker failed with %s.", job_id, type(error).__name__)
        return False
    return True


def wake_overdue() -> int:
    """Publish the jobs whose wake-up was lost, whose worker died or whose retry is due."""
    now = timezone.now()
    overdue = list(OwedJob.objects.filter(wake_at__lte=now).order_by("wake_at")[:SWEEP_BATCH])
    OwedJob.objects.filter(job__in=[owed.job_id for owed in overdue], wake_at__lte=now).update(wake_at=now + LEASE)
    for number, owed in enumerate(overdue):
        if not wake(owed.tenant_id, owed.job_id):
            return number
    return len(overdue)


@contextmanager
def leased(job_id: UUID) -> Iterator[bool]:
    """Whether this worker got the job. The lease is renewed while it works, so a dead worker's runs out soon."""
    lease, now = uuid4(), timezone.now()
    free = OwedJob.objects.filter(Q(leased_until=None) | Q(leased_until__lte=now), job=job_id)
    if not free.update(lease=lease, leased_until=now + LEASE, wake_at=now + LEASE):
        yield False
        return
    done = threading.Event()
    threading.Thread(target=_renew, args=(job_id, lease, done), daemon=True).start()
    try:
        yield True
    finally:
        done.set()


def _renew(job_id: UUID, lease: UUID, done: threading.Event) -> None:
    while not done.wait(LEASE.total_seconds() / 3):
        until = timezone.now() + LEASE
        try:
            OwedJob.objects.filter(job=job_id, lease=lease).update(leased_until=until, wake_at=until)
        except DatabaseError:
            logger.warning("The lease on job %s could not be renewed.", job_id)
        finally:
            connection.close()


def retry_later(job_id: UUID, delay: timedelta) -> None:
    due = timezone.now() + delay
    OwedJob.objects.filter(job=job_id).update(lease=None, leased_until=due, wake_at=due)


def wait_until_settled(job_id: UUID, *, seconds: float) -> None:
    """Return when the job is no longer owed or the time is up, with no transaction open meanwhile."""
    deadline = time.monotonic() + seconds
    pause = 0.004
    owed = f"SELECT job_id FROM {OwedJob._meta.db_table} WHERE job_id = %s"
    while run_prepared(owed, [job_id]).fetchone() and (left := deadline - time.monotonic()) > 0:
        if pause > 0.01:
            connection.close()  # A long wait should not keep a pooled connection.
        time.sleep(min(pause, left))
        pause = min(pause * 1.05, 0.25)  # The answer is late by at most a twentieth of the wait.
