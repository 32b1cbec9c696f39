from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import IdentifierField, StrictSerializer
from memories.services.idempotency import Receipt
from tenants.errors import NotFound
from tenants.models import Namespace
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.namespaces import MOST_DAYS, set_policy, visible_namespaces

LARGEST_INTEGER = 2**31 - 1


def _limit(largest: int) -> serializers.IntegerField:
    return serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=largest)


class PolicySerializer(StrictSerializer):
    requires_approval = serializers.BooleanField(required=False)
    unique_keys = serializers.ListField(child=IdentifierField(), required=False, max_length=100)
    ttl_seconds = _limit(LARGEST_INTEGER)
    half_life_days = _limit(MOST_DAYS)
    reconfirm_after_days = _limit(MOST_DAYS)
    max_memories_per_user = _limit(LARGEST_INTEGER)
    message_retention_days = _limit(MOST_DAYS)


class NamespaceSerializer(PolicySerializer):
    id = serializers.UUIDField(read_only=True)
    name = IdentifierField()


class NamespaceView(ApiView):
    def find(self, namespace_id: UUID | str) -> Namespace:
        with tenant_scope(self.actor.tenant_id):
            namespace = visible_namespaces(self.actor).filter(id=namespace_id).first()
        if namespace is None:
            raise NotFound("There is no such namespace.")
        return namespace

    def require_sight(self) -> None:
        if not self.actor.can(Scope.MANAGE):
            self.actor.require(Scope.READ)


class NamespaceList(NamespaceView):
    query_serializer = PageQuerySerializer

    @extend_schema(operation_id="list_namespaces", responses=page_of(NamespaceSerializer))
    def get(self, request: Request) -> Response:
        """The namespaces that this key may use, with their policies."""
        self.require_sight()
        with tenant_scope(self.actor.tenant_id):
            namespaces, following = self.page(visible_namespaces(self.actor), oldest_first=True)
        return Response({"results": NamespaceSerializer(namespaces, many=True).data, "next": following})

    @extend_schema(operation_id="set_namespace", request=NamespaceSerializer, responses=NamespaceSerializer)
    def post(self, request: Request) -> Response:
        """Set the policy of a namespace by its name, creating it if need be."""
        fields: dict[str, Any] = self.body(NamespaceSerializer)
        receipt = self.once(lambda: Receipt(None, {"id": str(set_policy(actor=self.actor, **fields).id)}))
        return Response(NamespaceSerializer(self.find(receipt["id"])).data)


class NamespaceDetail(NamespaceView):
    @extend_schema(operation_id="get_namespace", responses=NamespaceSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """One namespace."""
        self.require_sight()
        return Response(NamespaceSerializer(self.find(id)).data)

    @extend_schema(operation_id="change_namespace", request=PolicySerializer, responses=NamespaceSerializer)
    def patch(self, request: Request, id: UUID) -> Response:
        """Change part of a namespace's policy. Null lifts a limit."""
        self.actor.require(Scope.MANAGE)
        namespace = set_policy(actor=self.actor, name=self.find(id).name, **self.body(PolicySerializer))
        return Response(NamespaceSerializer(namespace).data)
