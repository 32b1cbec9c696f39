from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import StrictSerializer, TextField
from memories.services.idempotency import Receipt
from tenants.scope import tenant_scope
from webhooks.models import URL_LENGTH, Endpoint, Event
from webhooks.services import endpoints


def _events(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(Event.choices), min_length=1, **options)


class NewWebhookSerializer(StrictSerializer):
    name = TextField(max_length=100)
    url = serializers.CharField(max_length=URL_LENGTH, help_text="An http or https URL with a public address.")
    events = _events(default=Event.values)
    enabled = serializers.BooleanField(default=True)


class WebhookChangeSerializer(StrictSerializer):
    name = TextField(max_length=100, required=False)
    url = serializers.CharField(max_length=URL_LENGTH, required=False)
    events = _events(required=False)
    enabled = serializers.BooleanField(required=False, help_text="False also gives up the deliveries that wait.")


class WebhookSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    url = serializers.CharField()
    events = _events()
    enabled = serializers.BooleanField()
    secret = serializers.CharField(allow_null=True, help_text="Shown once, in the reply that creates the webhook.")
    created_at = serializers.DateTimeField()


def _present(endpoint: Endpoint, secret: str | None = None) -> dict[str, Any]:
    return dict(WebhookSerializer({**vars(endpoint), "secret": secret}).data)


class WebhookList(ApiView):
    query_serializer = PageQuerySerializer

    @extend_schema(operation_id="list_webhooks", responses=page_of(WebhookSerializer))
    def get(self, request: Request) -> Response:
        """The tenant's webhooks, without their secrets."""
        with tenant_scope(self.actor.tenant_id):
            found, following = self.page(endpoints.visible_endpoints(self.actor))
        return Response({"results": [_present(endpoint) for endpoint in found], "next": following})

    @extend_schema(operation_id="create_webhook", request=NewWebhookSerializer, responses={201: WebhookSerializer})
    def post(self, request: Request) -> Response:
        """Have events sent to a URL. A repeat under one Idempotency-Key omits the secret."""
        fields = self.body(NewWebhookSerializer)
        secret = None

        def write() -> Receipt:
            nonlocal secret
            endpoint, secret = endpoints.create_endpoint(actor=self.actor, **fields)
            return Receipt(None, {"webhook_id": str(endpoint.id)})

        endpoint_id = self.once(write)["webhook_id"]
        with tenant_scope(self.actor.tenant_id):
            return Response(_present(endpoints.get_endpoint(self.actor, endpoint_id), secret), status=201)


class WebhookDetail(ApiView):
    @extend_schema(operation_id="get_webhook", responses=WebhookSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """One webhook, without its secret."""
        with tenant_scope(self.actor.tenant_id):
            return Response(_present(endpoints.get_endpoint(self.actor, id)))

    @extend_schema(operation_id="change_webhook", request=WebhookChangeSerializer, responses=WebhookSerializer)
    def patch(self, request: Request, id: UUID) -> Response:
        """Change a webhook, or switch it off or on. Its secret stays."""
        fields = self.body(WebhookChangeSerializer)
        return Response(_present(endpoints.change_endpoint(actor=self.actor, endpoint_id=id, **fields)))

    @extend_schema(operation_id="delete_webhook", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a webhook with its deliveries."""
        endpoints.delete_endpoint(actor=self.actor, endpoint_id=id)
        return Response(status=204)
