from django.db import models
from django.utils.translation import gettext_lazy as _

from memories.models import Operation
from tenants.models import EndUser, OwnedRow


class Export(Operation):
    """A request for an archive. With no user it is of the whole tenant, or else of a person who was never seen."""

    user = models.ForeignKey(EndUser, models.CASCADE, null=True, related_name="+", verbose_name=_("person"))
    whole_tenant = models.BooleanField(_("The whole tenant"), default=False)
    expires_at = models.DateTimeField(_("expires"))
    counts = models.JSONField(default=dict)
    size = models.PositiveBigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, blank=True)

    class Meta:
        verbose_name = _("export")
        verbose_name_plural = _("exports")
        indexes = [models.Index(fields=["tenant", "id"], name="export_by_tenant")]

    @property
    def filename(self) -> str:
        return f"memplatform-export-{self.id}.zip"


class ExportChunk(OwnedRow):
    """A piece of the zip. In the database, every web host can serve it and an erasure can reach it."""

    export = models.ForeignKey(Export, models.CASCADE, related_name="chunks", db_index=False)
    offset = models.PositiveBigIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["export", "offset", "tenant"], name="export_chunk_offset")]
