from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models.record import MemoryRecord
from tenants.models import Namespace, OwnedRow


class ConflictType(models.TextChoices):
    CONTRADICTION = "contradiction", _("Contradiction")
    APPROVAL = "approval", _("Approval")
    UNIQUENESS = "uniqueness", _("Broken uniqueness")
    DEPENDANT = "dependant", _("Flagged dependant")
    RECONFIRMATION = "reconfirmation", _("Reconfirmation")
    FEEDBACK = "feedback", _("Reported as wrong")


class Conflict(OwnedRow):
    """An item in the review queue."""

    namespace = models.ForeignKey(
        Namespace, models.CASCADE, related_name="+", db_index=False, verbose_name=_("namespace")
    )
    type = models.CharField(_("type"), max_length=16, choices=ConflictType)
    reason = models.CharField(_("reason"), max_length=32)
    memory = models.ForeignKey(MemoryRecord, models.CASCADE, related_name="conflicts")  # the one to decide on
    # The record that it disputes, or, for a dependant, the one that changed.
    existing = models.ForeignKey(MemoryRecord, models.SET_NULL, null=True, related_name="challenges")
    created_at = models.DateTimeField(_("raised"), default=timezone.now)
    resolved_at = models.DateTimeField(_("resolved"), null=True)
    resolved_by = models.CharField(_("resolved by"), max_length=150, blank=True)
    action = models.CharField(_("action"), max_length=16, blank=True)
    comment = models.TextField(_("comment"), blank=True)

    class Meta:
        verbose_name = _("review item")
        verbose_name_plural = _("review queue")
        indexes = [models.Index(fields=["tenant", "id"], condition=models.Q(resolved_at=None), name="open_conflicts")]
        constraints = [
            models.UniqueConstraint(
                fields=["memory", "type", "tenant"], condition=models.Q(resolved_at=None), name="one_open_conflict"
            )
        ]
