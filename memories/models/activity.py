"""The record of each write and each read. They name memories and messages by id wherever they can."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models.conversation import Session
from tenants.models import Namespace, OwnedRow, Tenant
from tenants.rights import Source


class JobKind(models.TextChoices):
    MESSAGES = "messages", _("Messages")
    MEMORY = "memory", _("Memory")
    OPERATION = "operation", _("Operation")


class JobStatus(models.TextChoices):
    PENDING = "pending", _("Pending")
    COMPLETED = "completed", _("Completed")
    FAILED = "failed", _("Failed")


class Job(OwnedRow):
    """One write: what went in, what was decided and why, and how long each stage took."""

    # An operation has neither a user nor a namespace.
    namespace = models.ForeignKey(
        Namespace, models.CASCADE, null=True, related_name="+", db_index=False, verbose_name=_("namespace")
    )
    kind = models.CharField(_("kind"), max_length=16, choices=JobKind)
    status = models.CharField(_("status"), max_length=16, choices=JobStatus, default=JobStatus.PENDING)
    actor_name = models.CharField(_("actor"), max_length=150)
    ceiling = models.CharField(max_length=16, choices=Source)
    payload = models.JSONField(default=dict)
    decisions = models.JSONField(_("decisions"), default=list)
    warnings = models.JSONField(_("warnings"), default=list)
    timings = models.JSONField(_("milliseconds by stage"), default=dict)
    attempts = models.PositiveSmallIntegerField(_("attempts"), default=0)
    error = models.TextField(_("error"), blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    finished_at = models.DateTimeField(_("finished"), null=True)

    class Meta:
        verbose_name = _("job")
        verbose_name_plural = _("jobs")
        indexes = [
            models.Index(fields=["tenant", "id"], name="job_by_tenant"),
            models.Index(fields=["tenant", "id"], condition=models.Q(status="failed"), name="failed_jobs"),
            models.Index(fields=["user", "id"], condition=models.Q(status="pending"), name="pending_jobs"),
        ]


class OwedJob(models.Model):
    """The id of a job that is not finished. The sweep reads it with no tenant, so it is outside row-level security."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="owed")
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", db_index=False)
    wake_at = models.DateTimeField(db_index=True)  # when the sweep publishes it again
    leased_until = models.DateTimeField(null=True)  # no worker takes it before then
    lease = models.UUIDField(null=True)
    line = models.UUIDField(null=True)  # its owner's id, as one owner's jobs run in order; null for an operation
    published = models.BooleanField(default=False)  # a wake-up was sent, and no worker has taken it yet

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "wake_at"], name="owed_by_tenant"),
            models.Index(fields=["line", "job"], name="owed_in_line"),
        ]


class TraceKind(models.TextChoices):
    SEARCH = "search", _("Search")
    CONTEXT = "context", _("Context")
    READ = "read", _("Read")


class Trace(OwnedRow):
    """One read: what was asked, what was served and why, and how long each stage took."""

    kind = models.CharField(_("kind"), max_length=16, choices=TraceKind)
    actor_name = models.CharField(_("actor"), max_length=150)
    namespace_ids = ArrayField(models.UUIDField(), null=True)  # those it could draw on; null for all
    query = models.TextField(_("query"), blank=True)
    options = models.JSONField(_("options"), default=dict)
    served = models.JSONField(_("served"), default=list)
    memory_ids = ArrayField(models.UUIDField(), default=list)
    # Of a context alone: its exact text and where that came from, what was left out, and the tokens by section.
    prompt = models.TextField(_("prompt"), blank=True)
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="traces")
    message_ids = ArrayField(models.UUIDField(), default=list)
    left_out = models.JSONField(_("left out"), default=list)
    shares = models.JSONField(_("tokens by section"), default=dict)
    top_score = models.FloatField(_("best score"), null=True)
    warnings = models.JSONField(_("warnings"), default=list)
    timings = models.JSONField(_("milliseconds by stage"), default=dict)
    counted = models.BooleanField(default=False)  # its memories have been credited with the use
    duration_ms = models.FloatField(_("milliseconds"), default=0)
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        verbose_name = _("trace")
        verbose_name_plural = _("traces")
        indexes = [
            models.Index(fields=["tenant", "id"], name="trace_by_tenant"),
            models.Index(fields=["tenant"], condition=models.Q(counted=False), name="trace_to_count"),
        ]


class IdempotencyRecord(OwnedRow):
    """The ids that a write produced. A repeat of the request is answered from them, so no text is kept here."""

    digest = models.CharField(max_length=32)  # of the caller and its Idempotency-Key
    request_digest = models.CharField(max_length=32)
    receipt = models.JSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "digest"], name="one_write_per_idempotency_key")]
