"""Webhooks and their deliveries."""

from typing import Unpack

from memplatform_client import types
from memplatform_client.calls import Call, path
from memplatform_client.operations import Resource, S, listing, operation


class Webhooks(Resource[S]):
    @listing
    def list(self, *, page_size: int | None = None) -> Call[types.Webhook]:
        return Call("GET", "webhooks/", params={"limit": page_size})

    @operation
    def create(self, **fields: Unpack[types.NewWebhook]) -> Call[types.Webhook]:
        return Call("POST", "webhooks/", fields)

    @operation
    def get(self, id: str) -> Call[types.Webhook]:
        return Call("GET", path("webhooks", id))

    @operation
    def update(self, id: str, **fields: Unpack[types.WebhookChange]) -> Call[types.Webhook]:
        return Call("PATCH", path("webhooks", id), fields)

    @operation
    def delete(self, id: str) -> Call[None]:
        return Call("DELETE", path("webhooks", id))

    @listing
    def deliveries(self, id: str, *, status: str | None = None, page_size: int | None = None) -> Call[types.Delivery]:
        return Call("GET", path("webhooks", id, "deliveries"), params={"status": status, "limit": page_size})

    @operation
    def test(self, id: str) -> Call[types.Delivery]:
        return Call("POST", path("webhooks", id, "test"))
