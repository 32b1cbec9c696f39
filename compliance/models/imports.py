from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models import JobStatus, Operation
from tenants.models import EndUser, TenantRow

SILENCE_OF_A_DEAD_IMPORT = timedelta(minutes=10)


class Import(Operation):
    """The request and its report. It belongs to no one person, so it holds neither content nor a `user_id`."""

    format = models.CharField(_("format"), max_length=16)
    encoding = models.CharField(_("encoding"), max_length=64, blank=True)
    numbered_by = models.CharField(max_length=8, default="line")
    unknown_columns = models.JSONField(default=list)
    ignored_columns = models.JSONField(default=list)
    total = models.PositiveIntegerField(_("rows"), default=0)
    counts = models.JSONField(_("outcomes"), default=dict)
    warnings = models.JSONField(default=list)
    # Whose rights the background work has.
    actor_kind = models.CharField(max_length=16)
    account_id = models.UUIDField(null=True)
    # An archive is imported by whoever sent it, with no job. This is their last sign of life.
    alive_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("import")
        verbose_name_plural = _("imports")
        indexes = [models.Index(fields=["tenant", "id"], name="import_by_tenant")]

    @property
    def status(self) -> str:
        if self.alive_at and not self.finished_at and timezone.now() - self.alive_at < SILENCE_OF_A_DEAD_IMPORT:
            return JobStatus.PENDING
        return super().status


class WaitingRow(TenantRow):
    """A memory or some messages, screened and not yet written. It goes in the transaction that writes it."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="waiting", db_index=False)
    user = models.ForeignKey(EndUser, models.CASCADE, null=True, related_name="+")
    position = models.PositiveIntegerField()
    number = models.PositiveIntegerField()
    fields = models.JSONField()

    class Meta:
        indexes = [models.Index(fields=["batch", "position"], name="waiting_row_in_order")]


class ImportProblem(TenantRow):
    batch = models.ForeignKey(Import, models.CASCADE, related_name="problems")
    row = models.PositiveIntegerField(_("row"))
    field = models.CharField(_("field"), max_length=100, blank=True)
    cause = models.TextField(_("cause"))


class ImportMark(TenantRow):
    """The keyed digest of a memory or message that was imported. It outlasts their deletion, so they stay deleted."""

    user = models.ForeignKey(EndUser, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "digest"], name="import_mark_once")]
