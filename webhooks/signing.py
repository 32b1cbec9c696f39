"""The body and headers of a delivery, as the Standard Webhooks specification has them."""

import base64
import hmac
import json
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from standardwebhooks import Webhook

from webhooks.models import Delivery


def secret_of(endpoint_id: UUID) -> str:
    """Derived, so that a copy of the database is not enough to forge an event."""
    secret = hmac.digest(settings.MEMPLATFORM_FINGERPRINT_KEY.encode(), b"webhook:" + endpoint_id.bytes, "sha256")
    return f"whsec_{base64.b64encode(secret).decode()}"


def signed_message(delivery: Delivery) -> tuple[str, dict[str, str]]:
    """The id and the body are the same in every attempt. The signature's time is the attempt's."""
    data = {"tenant_id": str(delivery.tenant_id), **delivery.data}
    body = json.dumps({"type": delivery.event, "timestamp": delivery.created_at.isoformat(), "data": data})
    now = timezone.now()
    return body, {
        "content-type": "application/json",
        "webhook-id": str(delivery.id),
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret_of(delivery.endpoint_id)).sign(str(delivery.id), now, body),
    }
