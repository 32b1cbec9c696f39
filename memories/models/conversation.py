from datetime import datetime, timedelta
from datetime import timezone as fixed_zone

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tenants.models import IDENTIFIER_LENGTH, EndUser, Namespace, TenantRow


class Session(TenantRow):
    """One conversation. It belongs to one user, namespace and agent for good."""

    user = models.ForeignKey(EndUser, models.CASCADE, related_name="+", db_index=False, verbose_name=_("person"))
    namespace = models.ForeignKey(
        Namespace, models.CASCADE, related_name="+", db_index=False, verbose_name=_("namespace")
    )
    external_id = models.CharField(_("session id"), max_length=IDENTIFIER_LENGTH)
    agent_id = models.CharField(_("agent"), max_length=IDENTIFIER_LENGTH, blank=True)
    next_position = models.PositiveIntegerField(_("messages"), default=0)
    created_at = models.DateTimeField(_("started"), default=timezone.now)
    last_active_at = models.DateTimeField(_("last active"), default=timezone.now)
    closed_at = models.DateTimeField(_("closed"), null=True)
    state_version = models.PositiveBigIntegerField(default=0)  # the last one given, so that none is given twice
    # Positions. Extracts were picked from the messages below `summarised`, and an LLM had those below `narrated`.
    summarised = models.PositiveIntegerField(default=0)
    narrated = models.PositiveIntegerField(default=0)
    summary_from = models.PositiveIntegerField(default=0)  # a summary memory of those below it was removed
    summary_due = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("session")
        verbose_name_plural = _("sessions")
        indexes = [
            models.Index(fields=["tenant", "last_active_at"], condition=models.Q(closed_at=None), name="open_sessions"),
            models.Index(fields=["tenant"], condition=models.Q(summary_due=True), name="session_to_summarise"),
        ]
        constraints = [models.UniqueConstraint(fields=["user", "external_id", "tenant"], name="session_external_id")]


class Role(models.TextChoices):
    USER = "user", _("User")
    ASSISTANT = "assistant", _("Assistant")
    SYSTEM = "system", _("System")
    DEVELOPER = "developer", _("Developer")
    TOOL = "tool", _("Tool")


class Message(TenantRow):
    """A turn as it was sent, less its secrets. It never changes, so evidence can point into it by offset."""

    user = models.ForeignKey(EndUser, models.CASCADE, related_name="+", db_index=False, verbose_name=_("person"))
    namespace = models.ForeignKey(Namespace, models.CASCADE, related_name="+", db_index=False)
    session = models.ForeignKey(Session, models.CASCADE, related_name="messages", db_index=False)
    position = models.PositiveIntegerField()
    external_id = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True)
    role = models.CharField(_("role"), max_length=16, choices=Role)
    name = models.CharField(_("name"), max_length=IDENTIFIER_LENGTH, blank=True)
    content = models.TextField(_("content"), blank=True)
    tool_calls = models.JSONField(default=list)
    tool_call_id = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True)
    run_id = models.CharField(max_length=IDENTIFIER_LENGTH, blank=True)
    metadata = models.JSONField(default=dict)
    held = models.BooleanField(default=False)  # it came with personal data that the tenant holds for review
    created_at = models.DateTimeField(_("sent"))
    utc_offset_minutes = models.SmallIntegerField(default=0)
    received_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        indexes = [
            models.Index(fields=["user", "created_at"], name="message_by_user"),
            models.Index(fields=["namespace", "received_at"], name="message_to_drop"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["session", "position", "tenant"], name="message_position"),
            models.UniqueConstraint(
                fields=["session", "external_id", "tenant"],
                condition=~models.Q(external_id=""),
                name="message_external_id",
            ),
        ]

    @property
    def local_time(self) -> datetime:
        """When it was sent, on the speaker's clock: "tomorrow" means their tomorrow."""
        return self.created_at.astimezone(fixed_zone(timedelta(minutes=self.utc_offset_minutes)))
