"""What a session keeps beside its messages."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memories.models.conversation import Message, Session
from tenants.models import IDENTIFIER_LENGTH, EndUser, TenantRow


class StateEntry(TenantRow):
    """One key of a session's working state."""

    user = models.ForeignKey(EndUser, models.CASCADE, related_name="+", verbose_name=_("person"))
    session = models.ForeignKey(Session, models.CASCADE, related_name="state", db_index=False)
    key = models.CharField(_("key"), max_length=IDENTIFIER_LENGTH)
    value = models.JSONField(_("value"), null=True)
    version = models.PositiveBigIntegerField()
    updated_at = models.DateTimeField(_("updated"), default=timezone.now)
    expires_at = models.DateTimeField(_("expires"), null=True)

    class Meta:
        verbose_name_plural = "state entries"
        indexes = [
            models.Index(
                fields=["tenant", "expires_at"], condition=models.Q(expires_at__isnull=False), name="state_to_expire"
            )
        ]
        constraints = [models.UniqueConstraint(fields=["session", "key", "tenant"], name="one_value_per_state_key")]


class SummaryLine(TenantRow):
    """A line of a session's summary, about the messages from position `first` to `last`.

    An extract points into its message and is masked when read. A line with no message is an LLM's, and holds `text`;
    once that is withheld it is blank, and waits to be written again.
    """

    user = models.ForeignKey(EndUser, models.CASCADE, related_name="+", verbose_name=_("person"))
    session = models.ForeignKey(Session, models.CASCADE, related_name="summary_lines")
    first = models.PositiveIntegerField()
    last = models.PositiveIntegerField()
    weight = models.FloatField()
    said_at = models.DateTimeField()

    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="+")
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(default=0)

    text = models.TextField(blank=True)
    expires_at = models.DateTimeField(null=True)  # when the first of the facts behind the text does

    class Meta:
        indexes = [
            models.Index(
                fields=["tenant", "expires_at"], condition=models.Q(expires_at__isnull=False), name="line_to_expire"
            )
        ]
