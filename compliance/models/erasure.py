from django.db import models
from django.utils.translation import gettext_lazy as _

from memories.models import Operation


class ErasureScope(models.TextChoices):
    USER = "user", _("A person")
    SESSION = "session", _("A session")
    MEMORY = "memory", _("A memory with its evidence")
    TENANT = "tenant", _("The whole tenant")


class Erasure(Operation):
    """The request and its receipt. It outlives what it erased, so it holds ids, counts and a keyed digest alone."""

    scope = models.CharField(_("what"), max_length=16, choices=ErasureScope)
    subject = models.CharField(_("keyed hash of the user id"), max_length=32, blank=True)
    target_id = models.UUIDField(null=True)  # none for a person who was never seen
    doomed = models.JSONField(default=dict)  # ids by store, where they cannot be found through an owner
    counts = models.JSONField(_("erased"), default=dict)
    remaining = models.JSONField(_("found by the last scan"), default=dict)

    class Meta:
        verbose_name = _("erasure")
        verbose_name_plural = _("erasures")
        indexes = [
            models.Index(fields=["tenant", "id"], name="erasure_by_tenant"),
            models.Index(fields=["subject"], name="erasure_by_subject"),
        ]
