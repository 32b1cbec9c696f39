"""The database is the record of work owed; the broker only wakes workers, and may lose a wake-up."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from uuid import UUID, uuid4

from django.db import DatabaseError, connection, transaction
from django.db.models import Q
from django.db.models.functions import Least
from django.utils import timezone

from memories.models import Job, OwedJob
from memories.services.waking import WAKE_AGAIN_AFTER, wake_next, wake_operation
from tenants.prepared import run_prepared
from tenants.rows import insert_rows

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)


def owe(job: Job, *, wake_worker: bool = True) -> None:
    wake: Callable[[], object]
    if job.user_id:
        delay, wake = timedelta(), partial(wake_next, job.tenant_id, job.id)
    else:
        delay, wake = WAKE_AGAIN_AFTER, partial(wake_operation, job.tenant_id, job.id)
    wake_at = timezone.now() + (delay if wake_worker else LEASE)
    insert_rows([OwedJob(job=job, tenant_id=job.tenant_id, line=job.user_id, wake_at=wake_at)])
    if wake_worker:
        transaction.on_commit(wake)


def move_line_up(*, tenant_id: UUID, owner_id: UUID) -> None:
    """Make the owner's first job due, even if a worker has already tried it out of turn."""
    first = OwedJob.objects.filter(line=owner_id).order_by("job").values("job")[:1]
    if OwedJob.objects.filter(job__in=first, leased_until=None).update(
        published=False, wake_at=Least("wake_at", timezone.now())
    ):
        wake_next(tenant_id)


@contextmanager
def leased(job_id: UUID) -> Iterator[bool]:
    """Whether this worker got the job. The lease is renewed while it works, so a dead worker's runs out soon."""
    lease, now = uuid4(), timezone.now()
    free = OwedJob.objects.filter(Q(leased_until=None) | Q(leased_until__lte=now), job=job_id)
    if not free.update(published=False, lease=lease, leased_until=now + LEASE, wake_at=now + LEASE):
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
