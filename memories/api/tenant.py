from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView
from memories.api.fields import StrictSerializer
from memories.api.namespaces import MOST_DAYS
from tenants.models import Handling, HistoryStrategy
from tenants.services.policy import managed_tenant, set_tenant_policy


class TenantPolicySerializer(StrictSerializer):
    history_strategy = serializers.ChoiceField(HistoryStrategy.choices, required=False)
    session_idle_minutes = serializers.IntegerField(required=False, min_value=1, max_value=MOST_DAYS * 24 * 60)
    trace_retention_days = serializers.IntegerField(required=False, min_value=1, max_value=MOST_DAYS)
    email_policy = serializers.ChoiceField(Handling.choices, required=False)
    phone_policy = serializers.ChoiceField(Handling.choices, required=False)
    health_policy = serializers.ChoiceField(Handling.choices, required=False)


class TenantSerializer(TenantPolicySerializer):
    id = serializers.UUIDField()
    slug = serializers.CharField()


class TenantDetail(ApiView):
    @extend_schema(operation_id="get_tenant", responses=TenantSerializer)
    def get(self, request: Request) -> Response:
        """This key's tenant, with its policy."""
        return Response(TenantSerializer(managed_tenant(actor=self.actor)).data)

    @extend_schema(operation_id="change_tenant", request=TenantPolicySerializer, responses=TenantSerializer)
    def patch(self, request: Request) -> Response:
        """Change part of the tenant's policy."""
        return Response(TenantSerializer(set_tenant_policy(actor=self.actor, **self.body(TenantPolicySerializer))).data)
