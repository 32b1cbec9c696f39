"""Which owed jobs go to the broker, and when.

The broker serves in order of arrival, so a backlog waits in the database instead. A tenant has only a few wake-ups
in the broker, and each that a worker takes makes room for its next. Tenants thus take turns, and one alone can
still keep any number of workers busy.
"""

import logging
from collections.abc import Iterable
from contextlib import nullcontext
from datetime import timedelta
from uuid import UUID

from celery import current_app
from django.db import DatabaseError, connection
from django.utils import timezone

from memories.models import OwedJob
from memories.monitoring.origin import working_for

logger = logging.getLogger(__name__)

RUN_JOB_TASK = "memories.run_job"
RUN_OPERATION_TASK = "memories.run_operation"
WAKE_AGAIN_AFTER = timedelta(seconds=5)
WAKE_OPERATION_AGAIN_AFTER = timedelta(seconds=20)
WAKE_UPS_PER_TENANT = 4
OPERATIONS_PER_SWEEP = 200

_OWED = OwedJob._meta.db_table
# A job behind another of its owner's could not run, and would only waste the tenant's turn.
# `>=` leaves one good plan, a probe of the index. With `=` or NOT EXISTS, one owner's backlog can take quadratic time.
_TAKE_TURNS = f"""
    WITH chosen AS MATERIALIZED (
        SELECT job_id FROM {_OWED} owed
        WHERE tenant_id = %(tenant)s AND line IS NOT NULL AND wake_at <= %(now)s
            AND (%(own)s::uuid IS NULL OR job_id = %(own)s::uuid)
            AND job_id = (SELECT job_id FROM {_OWED} WHERE line >= owed.line ORDER BY line, job_id LIMIT 1)
        ORDER BY wake_at
        LIMIT (SELECT greatest(0, {WAKE_UPS_PER_TENANT} - count(*)) FROM {_OWED}
            WHERE tenant_id = %(tenant)s AND published AND wake_at > %(now)s)
        FOR UPDATE SKIP LOCKED)
    UPDATE {_OWED} SET published = true, wake_at = %(again)s
    WHERE job_id = ANY(ARRAY(SELECT job_id FROM chosen)) RETURNING job_id"""


def wake_next(tenant_id: UUID, own_job_id: UUID | None = None) -> bool:
    """Publish as many of the tenant's due jobs as it has room for. False if that failed, which the sweep mends.

    A write names its own job and offers only that, so that its cost does not grow with the backlog.
    """
    now = timezone.now()
    try:
        # Not prepared: the table swings between empty and huge, and no one plan suits both.
        with connection.cursor() as cursor:
            cursor.execute(
                _TAKE_TURNS, {"tenant": tenant_id, "own": own_job_id, "now": now, "again": now + WAKE_AGAIN_AFTER}
            )
            job_ids = [job_id for (job_id,) in cursor.fetchall()]
    except DatabaseError as error:  # The caller's write is committed, and must still be acknowledged.
        logger.warning("Jobs wait for the sweep: the database failed with %s.", type(error).__name__)
        return False
    return _publish(RUN_JOB_TASK, [(tenant_id, job_id) for job_id in job_ids], own_job_id)


def wake_operation(tenant_id: UUID, job_id: UUID) -> None:
    """It needs no turn, since a worker only hands it to a lane."""
    _publish(RUN_OPERATION_TASK, [(tenant_id, job_id)], job_id)


def wake_overdue() -> None:
    """Publish the jobs whose wake-up was lost, whose worker died or whose retry is due."""
    now = timezone.now()
    overdue = OwedJob.objects.filter(wake_at__lte=now)
    for tenant_id in overdue.exclude(line=None).values_list("tenant", flat=True).distinct():
        if not wake_next(tenant_id):
            return
    operations = list(overdue.filter(line=None).order_by("wake_at").values_list("tenant", "job")[:OPERATIONS_PER_SWEEP])
    overdue.filter(job__in=[job_id for _, job_id in operations]).update(wake_at=now + WAKE_OPERATION_AGAIN_AFTER)
    _publish(RUN_OPERATION_TASK, operations)


def _publish(task: str, jobs: Iterable[tuple[UUID, UUID]], own_job_id: UUID | None = None) -> bool:
    for tenant_id, job_id in jobs:
        try:
            # The others belong to other requests' traces.
            with nullcontext() if job_id == own_job_id else working_for(lambda name: None):
                current_app.send_task(task, args=[str(tenant_id), str(job_id)], ignore_result=True)
        except Exception as error:  # The write is committed, and no failure of the broker may undo its acknowledgement.
            logger.warning("Job %s waits for the sweep: the broker failed with %s.", job_id, type(error).__name__)
            return False
    return True
