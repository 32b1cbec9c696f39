from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import StrictSerializer
from memories.services.idempotency import Receipt
from tenants.errors import NotFound
from tenants.scope import tenant_scope
from webhooks.models import TEST_EVENT, DeliveryStatus, Event, Failure
from webhooks.services.endpoints import get_endpoint, send_test


class DeliveryQuerySerializer(PageQuerySerializer):
    status = serializers.ChoiceField(DeliveryStatus.choices, required=False)


class DeliverySerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Sent as the header `webhook-id`.")
    webhook_id = serializers.UUIDField(source="endpoint_id")
    type = serializers.ChoiceField([*Event.values, TEST_EVENT], source="event")
    ids = serializers.DictField(source="data", child=serializers.CharField(), help_text="Sent as `data`.")
    status = serializers.ChoiceField(DeliveryStatus.choices)
    attempts = serializers.IntegerField()
    response_status = serializers.IntegerField(allow_null=True)
    error = serializers.ChoiceField(Failure.choices, allow_blank=True, help_text="Why the last attempt failed.")
    created_at = serializers.DateTimeField()
    attempted_at = serializers.DateTimeField(allow_null=True)
    next_attempt_at = serializers.DateTimeField(source="owed.due_at", allow_null=True)


class DeliveryList(ApiView):
    query_serializer = DeliveryQuerySerializer

    @extend_schema(operation_id="list_webhook_deliveries", responses=page_of(DeliverySerializer))
    def get(self, request: Request, id: UUID) -> Response:
        """The deliveries of the last 7 days, newest first."""
        with tenant_scope(self.actor.tenant_id):
            deliveries = get_endpoint(self.actor, id).deliveries.select_related("owed")
            if status := self.query.get("status"):
                deliveries = deliveries.filter(status=status)
            found, following = self.page(deliveries)
            return Response({"results": DeliverySerializer(found, many=True).data, "next": following})


class WebhookTest(ApiView):
    @extend_schema(operation_id="test_webhook", request=None, responses={202: DeliverySerializer})
    def post(self, request: Request, id: UUID) -> Response:
        """Send a `webhook.test` event. It is tried once, and its outcome shows among the deliveries."""
        self.body(StrictSerializer)
        sent = self.once(lambda: Receipt(None, {"delivery_id": str(send_test(actor=self.actor, endpoint_id=id).id)}))
        with tenant_scope(self.actor.tenant_id):
            delivery = get_endpoint(self.actor, id).deliveries.filter(id=sent["delivery_id"]).first()
            if delivery is None:
                raise NotFound("There is no such delivery.")
            return Response(DeliverySerializer(delivery).data, status=202)
