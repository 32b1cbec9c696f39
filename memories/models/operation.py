from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models.activity import Job, JobStatus
from tenants.models import TenantRow


class Operation(TenantRow):
    """Long work that somebody asked for, such as an export. A Job sees it through crashes and retries."""

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    requested_by = models.CharField(_("requested by"), max_length=150)
    created_at = models.DateTimeField(_("requested"), default=timezone.now)
    finished_at = models.DateTimeField(_("finished"), null=True)

    class Meta:
        abstract = True

    @property
    def status(self) -> str:
        if self.finished_at:
            return JobStatus.COMPLETED
        return JobStatus.FAILED if self.job is None or self.job.status == JobStatus.FAILED else JobStatus.PENDING
