from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tenants.models import Tenant, TenantRow

URL_LENGTH = 2000
TEST_EVENT = "webhook.test"


class Event(models.TextChoices):
    REVIEW_OPENED = "review.opened", _("A review item is opened")
    REVIEW_CLOSED = "review.closed", _("A review item is closed")
    MEMORY_CHANGED = "memory.changed", _("A memory is created or changed")
    ERASURE_COMPLETED = "erasure.completed", _("An erasure is completed")


class DeliveryStatus(models.TextChoices):
    PENDING = "pending", _("Waiting to be sent")
    DELIVERED = "delivered", _("Delivered")
    FAILED = "failed", _("Failed")


class Failure(models.TextChoices):
    BAD_URL = "bad_url", _("Give an http or https URL, with no user name, password or fragment.")
    UNRESOLVED = "unresolved", _("The host name could not be resolved.")
    PRIVATE_ADDRESS = "private_address", _("The address is private, and this deployment does not allow it.")
    CONNECTION = "connection", _("The connection or its certificate failed.")
    TIMEOUT = "timeout", _("No answer came in time.")
    HTTP_STATUS = "http_status", _("The answer was not a success.")
    DISABLED = "disabled", _("The webhook was switched off.")


class Endpoint(TenantRow):
    """Where a tenant wants events sent. Its secret is derived from its id, so the database does not hold it."""

    name = models.CharField(_("name"), max_length=100)
    url = models.CharField(_("URL"), max_length=URL_LENGTH)
    events = ArrayField(models.CharField(max_length=32, choices=Event), verbose_name=_("events"))
    enabled = models.BooleanField(_("switched on"), default=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    leased_until = models.DateTimeField(default=timezone.now)  # One sender at a time serves an endpoint.

    class Meta:
        verbose_name = _("webhook")
        verbose_name_plural = _("webhooks")
        indexes = [models.Index(fields=["tenant", "id"], name="webhook_by_tenant")]


class Delivery(TenantRow):
    """One event for one endpoint, and how its last attempt went."""

    endpoint = models.ForeignKey(Endpoint, models.CASCADE, related_name="deliveries", db_index=False)
    event = models.CharField(max_length=32)
    data = models.JSONField()  # ids and codes
    status = models.CharField(max_length=16, choices=DeliveryStatus, default=DeliveryStatus.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    response_status = models.PositiveSmallIntegerField(null=True)
    error = models.CharField(max_length=16, choices=Failure, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    attempted_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["endpoint", "id"], name="delivery_by_endpoint")]


class OwedDelivery(models.Model):
    """A delivery that is still to be made. It holds ids alone, because one sweep reads it for all tenants."""

    delivery = models.OneToOneField(Delivery, models.CASCADE, primary_key=True, related_name="owed")
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+", db_index=False)
    endpoint_id = models.UUIDField()
    due_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["endpoint_id", "due_at"], name="owed_by_endpoint")]
