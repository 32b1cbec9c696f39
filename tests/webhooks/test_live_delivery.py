"""A delivery through a real `memplatform up`: its beat, its worker and its own setting for private addresses."""

import json

import pytest
from memplatform_client import Client
from standardwebhooks import Webhook

from tests.product import eventually, temporary_product
from tests.stubs.webhooks import answering, receiving

pytestmark = pytest.mark.slow


def test_events_arrive_signed_with_ids_alone_and_a_failed_one_comes_again():
    allowed = {"MEMPLATFORM_WEBHOOK_PRIVATE_NETWORKS": "127.0.0.1"}
    with receiving() as receiver, temporary_product(env=allowed) as product:
        receiver.answer = lambda request: answering(503 if request is receiver.requests[0] else 204)(request)
        product.start()
        with Client(product.url, product.key, trust_env=False) as client:
            webhook = client.webhooks.create(name="ours", url=f"http://127.0.0.1:{receiver.server_port}/hook")
            slot = {"user_id": "ada@example.org", "key": "city"}
            client.memories.add(content="Lives in Lisbon.", value="Lisbon", source="system", **slot)
            disputed = client.memories.add(content="Lives in Porto.", value="Porto", **slot)
            client.conflicts.resolve(disputed["conflict_id"], action="keep_existing")
            client.erasures.create(user_id=slot["user_id"], wait=True)
            eventually(lambda: not list(client.webhooks.deliveries(webhook["id"], status="pending")), seconds=180)
            deliveries = {each["id"]: each for each in client.webhooks.deliveries(webhook["id"])}

    events = [Webhook(webhook["secret"]).verify(each.body, dict(each.headers)) for each in receiver.requests]
    assert {event["type"] for event in events} == set(webhook["events"])
    assert [word for word in ("ada@", "Lisbon", "Porto", "city") if word in json.dumps(events)] == []
    assert {each["status"] for each in deliveries.values()} == {"delivered"}
    refused = receiver.requests[0]
    assert [each.body for each in receiver.requests if each.headers["webhook-id"] == refused.headers["webhook-id"]] == [
        refused.body
    ] * 2
    assert deliveries[refused.headers["webhook-id"]]["attempts"] == 2
