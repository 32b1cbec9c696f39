from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models import JobStatus, Operation
from tenants.models import IDENTIFIER_LENGTH, OwnedRow, TenantRow


class Origin(models.TextChoices):
    """The first two are also the names of their data sets."""

    BUNDLED = "bundled", _("Bundled suite")
    SAVED = "saved", _("Saved cases")
    UPLOADED = "uploaded", _("Uploaded file")


class DataSet(TenantRow):
    name = models.CharField(_("name"), max_length=IDENTIFIER_LENGTH)
    origin = models.CharField(_("origin"), max_length=16, choices=Origin)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    every_hours = models.PositiveIntegerField(_("hours between runs"), null=True)
    next_run_at = models.DateTimeField(_("next run"), null=True)
    scheduled_settings = models.JSONField(default=dict)

    class Meta:
        verbose_name = _("data set")
        verbose_name_plural = _("data sets")
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="data_set_name")]

    @property
    def title(self) -> str:
        return self.name if self.origin == Origin.UPLOADED else str(Origin(self.origin).label)


class Sample(OwnedRow):
    """One line of an uploaded file. Like shared knowledge, it belongs to the tenant and has no user."""

    data_set = models.ForeignKey(DataSet, models.CASCADE, related_name="samples")
    line = models.PositiveIntegerField()
    content = models.JSONField()


class Case(OwnedRow):
    """A real question, and the ids of what should answer it. The person's messages are not copied here."""

    trace_id = models.UUIDField()  # No foreign key: the case outlives the retention of traces.
    question = models.TextField()
    answer = models.TextField(blank=True)
    expected_ids = ArrayField(models.UUIDField())  # of messages and memories
    related_ids = ArrayField(models.UUIDField())  # removing any of these removes the case
    namespace_ids = ArrayField(models.UUIDField(), null=True)
    removals = models.PositiveIntegerField(default=0)  # lets a run see that words were removed while it worked
    created_at = models.DateTimeField(default=timezone.now)


class Run(Operation):
    data_set = models.ForeignKey(DataSet, models.CASCADE, related_name="runs", verbose_name=_("data set"))
    settings = models.JSONField(default=dict)
    environment = models.JSONField(default=dict)  # the version, models and policy that it ran with
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    report = models.JSONField(default=dict)
    problem = models.TextField(blank=True)

    class Meta:
        verbose_name = _("evaluation")
        verbose_name_plural = _("evaluations")
        indexes = [models.Index(fields=["tenant", "id"], name="run_by_tenant")]

    @property
    def metrics(self) -> dict[str, float]:
        return self.report.get("metrics", {})

    @property
    def status(self) -> str:
        return JobStatus.FAILED if self.problem else super().status


class Result(OwnedRow):
    """One check of one run. Only a failed one keeps its words."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="results")
    case = models.ForeignKey(Case, models.CASCADE, null=True, related_name="results")
    key = models.CharField(max_length=32)
    scores = models.JSONField()
    failed = ArrayField(models.CharField(max_length=32))
    details = models.JSONField(default=dict)
