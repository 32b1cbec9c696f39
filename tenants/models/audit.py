from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tenants.models.base import TenantRow


class AuditEvent(TenantRow):
    """Who did what to which internal id. A trigger keeps it append-only, so it never holds content or a `user_id`."""

    action = models.CharField(_("action"), max_length=64)
    actor_kind = models.CharField(_("kind of actor"), max_length=16)
    actor_name = models.CharField(_("actor"), max_length=150)
    # Plain ids rather than foreign keys: the event outlives what it names.
    account_id = models.UUIDField(null=True)
    target_type = models.CharField(_("target type"), max_length=64)
    target_id = models.UUIDField(_("target"), db_index=True)
    namespace_id = models.UUIDField(null=True)
    details = models.JSONField(_("details"), default=dict)
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        verbose_name = _("audit event")
        verbose_name_plural = _("audit log")
        indexes = [
            models.Index(fields=["tenant", "id"], name="audit_by_tenant"),
            models.Index(fields=["account_id", "id"], name="audit_by_account"),
        ]
