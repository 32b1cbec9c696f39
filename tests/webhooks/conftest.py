from ipaddress import ip_network

import pytest

from tests.stubs.webhooks import network, receiving
from webhooks.models import OwedDelivery


@pytest.fixture(autouse=True)
def fresh_network():
    yield network.reset()
    network.reset()


@pytest.fixture
def receiver(settings):
    settings.MEMPLATFORM_WEBHOOK_PRIVATE_NETWORKS = [ip_network("127.0.0.1")]
    with receiving() as server:
        yield server


@pytest.fixture
def webhook(api, receiver):
    OwedDelivery.objects.all().delete()  # The sweep serves every tenant, and other tests leave theirs behind.
    created = api.post("webhooks/", {"name": "ours", "url": receiver.url}, status=201)
    return {**created, "path": f"webhooks/{created['id']}/"}
