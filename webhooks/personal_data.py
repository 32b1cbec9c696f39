from compliance.inventory import declare
from webhooks.models import Delivery, Endpoint, OwedDelivery

declare(Endpoint, "webhooks", owner=None, exported=False, plain="name url events enabled created_at leased_until")
declare(
    Delivery,
    "webhook_deliveries",
    owner=None,
    exported=False,
    plain="endpoint event data status attempts response_status error created_at attempted_at",
)
declare(OwedDelivery, "webhook_deliveries_owed", owner=None, exported=False, plain="delivery endpoint_id due_at")
