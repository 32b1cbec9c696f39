from django.utils import timezone

from webhooks.models import OwedDelivery
from webhooks.services.delivering import start_senders


def sweep(*, retries_too=False):
    if retries_too:
        OwedDelivery.objects.update(due_at=timezone.now())
    for sender in start_senders():
        sender.join()


def deliveries(api, webhook, **query):
    """Oldest first."""
    return api.get(f"{webhook['path']}deliveries/", **query)["results"][::-1]
