"""Running a job: in order for its user, with retries, and with its effect committed exactly once."""

import logging
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from datetime import timedelta
from uuid import UUID

from django.db import connection
from django.db.models import F, QuerySet
from django.utils import timezone

from memories.models import Job, JobKind, JobStatus, OwedJob
from memories.monitoring.reporting import count_attempt, count_decisions, job_span
from memories.monitoring.spans import mark_failed
from memories.retrieval.activity import visible_jobs
from memories.retrieval.privacy import owner_opted_out
from memories.services.changes import changing
from memories.services.indexing import draft_passages, index_passages
from memories.services.learning import Reading, apply_reading, extract, read_messages
from memories.services.operations import perform_operation
from memories.services.owed import leased, move_line_up, owe, retry_later
from memories.services.summaries.extracting import keep_up
from memories.services.waking import wake_next
from memories.stopwatch import Stopwatch
from tenants.actors import Actor
from tenants.errors import NotFound, OwnerGone, WrongState
from tenants.rights import Scope
from tenants.rows import update_row
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.statements import columns_of, select_rows

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 6

_JOB = f"SELECT {columns_of(Job)} FROM {Job._meta.db_table} WHERE tenant_id = %(tenant)s AND id = %(id)s"


def run_job(*, tenant_id: UUID, job_id: UUID) -> None:
    """Safe to call at any time and any number of times."""
    with tenant_scope(tenant_id):
        job = _pending_job(job_id)
        if job is None:
            # Its worker is finishing, or died just after the commit.
            OwedJob.objects.filter(job=job_id, leased_until__lte=timezone.now()).delete()
            return
        # "Forget that" and "I sold it" lean on what came before, so the job ahead wakes this one when it is done.
        if job.user_id and _pending().filter(user=job.user_id, id__lt=job.id).exists():
            return
    with leased(job_id) as mine:
        if not mine:
            return
        if job.user_id:
            wake_next(tenant_id)  # This job's wake-up has left room for another.
        with job_span(job):
            try:
                _attempt(job)
            except OwnerGone:
                OwedJob.objects.filter(job=job_id).delete()
                return
            except Exception as error:
                _record_failure(job, error)
    if job.user_id:
        move_line_up(tenant_id=tenant_id, owner_id=job.user_id)


def retry_job(*, actor: Actor, job_id: UUID) -> Job:
    # Whoever may erase must be able to see a failed erasure through.
    only_operations = actor.can(Scope.ERASE) and not actor.can(Scope.WRITE) and not actor.bound_user_id
    with tenant_scope(actor.tenant_id):
        job = visible_jobs(actor).filter(id=job_id).select_for_update(of=["self"]).first()
        if not (only_operations and job and job.kind == JobKind.OPERATION):
            actor.require_write(shared=False)
        if job is None:
            raise NotFound("There is no such job.")
        if job.status != JobStatus.FAILED:
            raise WrongState("Only a failed job can be retried.")
        job.status, job.attempts, job.error, job.finished_at = JobStatus.PENDING, 0, "", None
        job.save()
        audit(actor=actor, action="job.retried", target=job)
        owe(job)
    return job


def _pending() -> QuerySet[Job]:
    return Job.objects.filter(status=JobStatus.PENDING)


def _pending_job(job_id: UUID) -> Job | None:
    # With the status in the statement, its plan would walk all pending jobs.
    return next((job for job in select_rows(Job, _JOB, id=job_id) if job.status == JobStatus.PENDING), None)


def _attempt(job: Job) -> None:
    # Counted first, so that a job which kills its worker does not do so for ever.
    with tenant_scope(job.tenant_id):
        Job.objects.filter(id=job.id).update(attempts=F("attempts") + 1)
    job.attempts += 1
    if job.attempts > MOST_ATTEMPTS:
        raise TimeoutError
    if job.kind == JobKind.OPERATION:
        perform_operation(job)
        with tenant_scope(job.tenant_id):
            Job.objects.filter(id=job.id).update(status=JobStatus.COMPLETED, error="", finished_at=timezone.now())
    elif not _learn(job):
        return
    count_attempt(job, "completed")
    # After the commit and its embedding, so that whoever waits finds the new memories fully searchable.
    OwedJob.objects.filter(job=job.id).delete()


def _learn(job: Job) -> bool:
    """False if another worker got there first."""
    assert job.user_id is not None
    watch = Stopwatch()
    message_ids = [UUID(message_id) for message_id in job.payload["message_ids"]]
    with watch.stage("extract"):
        reading = read_messages(job, message_ids)
    with watch.stage("index"):
        passages = draft_passages(tenant_id=job.tenant_id, owner_id=job.user_id, message_ids=message_ids)
    # The embedder works without the GIL, so the two can share the time.
    with ThreadPoolExecutor(1) as beside:
        extracting = beside.submit(copy_context().run, _extract, reading, watch)
        with watch.stage("index"):
            warnings = index_passages(passages, in_full=False).warnings if message_ids else []
        extracting.result()
    actor = Actor(tenant_id=job.tenant_id, kind="key", name=job.actor_name, ceiling=job.ceiling)
    with changing(actor, job.user_id) as changes:
        if not _pending_job(job.id):
            return False
        if owner_opted_out(job.user_id):
            # A request to forget is still honoured.
            reading.extraction.candidates, reading.extraction.dropped = [], []
            warnings.append("Nothing was learned: this person asked not to be remembered.")
        with watch.stage("reconcile"):
            job.decisions = apply_reading(changes, reading)
        with watch.stage("summarise"):
            keep_up(message_ids=message_ids)
        job.warnings, job.timings = [*warnings, *reading.extraction.warnings], watch.timings
        job.payload["extraction"] = reading.usage
        job.status, job.error, job.finished_at = JobStatus.COMPLETED, "", timezone.now()
        update_row(job)
        count_decisions(job)
    return True


def _extract(reading: Reading, watch: Stopwatch) -> None:
    try:
        with watch.stage("extract"):
            extract(reading)
    finally:
        connection.close()  # A custom extractor may have opened one for this thread.


def _record_failure(job: Job, error: Exception) -> None:
    # An exception's own message can quote the user's text, so only its type and place are kept.
    cause = type(error).__name__
    mark_failed(cause)
    count_attempt(job, "retried" if job.attempts < MOST_ATTEMPTS else "failed")
    logger.error("Job %s failed with %s.\n%s", job.id, cause, "".join(traceback.format_tb(error.__traceback__)))
    with tenant_scope(job.tenant_id):
        unfinished = _pending().filter(id=job.id)
        if job.attempts < MOST_ATTEMPTS:
            unfinished.update(error=cause)
            retry_later(job.id, timedelta(seconds=2**job.attempts))
        else:
            unfinished.update(error=cause, status=JobStatus.FAILED, finished_at=timezone.now())
            OwedJob.objects.filter(job=job.id).delete()
