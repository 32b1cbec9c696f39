from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView
from memories.api.fields import IdentifierField, StrictSerializer
from memories.services.opting_out import opt_out_of, set_opt_out
from tenants.services.holds import legal_hold_of, set_legal_hold


class PersonSerializer(StrictSerializer):
    user_id = IdentifierField()


class OptOutSerializer(PersonSerializer):
    opted_out = serializers.BooleanField(help_text="While true, nothing new is stored about this person.")


class TenantHoldSerializer(StrictSerializer):
    held = serializers.BooleanField(help_text="While true, erasure is refused and retention drops nothing.")


class PersonHoldSerializer(PersonSerializer, TenantHoldSerializer):
    pass


class PersonOptOut(ApiView):
    query_serializer = PersonSerializer

    @extend_schema(operation_id="get_opt_out", responses=OptOutSerializer)
    def get(self, request: Request) -> Response:
        """Whether a person asked not to be remembered."""
        return Response({**self.query, "opted_out": opt_out_of(actor=self.actor, **self.query)})

    @extend_schema(operation_id="set_opt_out", request=OptOutSerializer, responses=OptOutSerializer)
    def put(self, request: Request) -> Response:
        """Set the "do not remember" switch. `write` can switch it on; switching it off needs `erase`."""
        fields = self.body(OptOutSerializer)
        set_opt_out(actor=self.actor, **fields)
        return Response(fields)


class PersonHold(ApiView):
    query_serializer = PersonSerializer

    @extend_schema(operation_id="get_person_hold", responses=PersonHoldSerializer)
    def get(self, request: Request) -> Response:
        """Whether a person has a legal hold of their own. The tenant's covers them too."""
        return Response({**self.query, "held": legal_hold_of(actor=self.actor, **self.query)})

    @extend_schema(operation_id="set_person_hold", request=PersonHoldSerializer, responses=PersonHoldSerializer)
    def put(self, request: Request) -> Response:
        """Place or lift a person's legal hold."""
        fields = self.body(PersonHoldSerializer)
        set_legal_hold(actor=self.actor, **fields)
        return Response(fields)


class TenantHold(ApiView):
    @extend_schema(operation_id="get_tenant_hold", responses=TenantHoldSerializer)
    def get(self, request: Request) -> Response:
        """Whether the whole tenant is under a legal hold."""
        return Response({"held": legal_hold_of(actor=self.actor, user_id=None)})

    @extend_schema(operation_id="set_tenant_hold", request=TenantHoldSerializer, responses=TenantHoldSerializer)
    def put(self, request: Request) -> Response:
        """Place or lift the tenant's legal hold."""
        fields = self.body(TenantHoldSerializer)
        set_legal_hold(actor=self.actor, user_id=None, **fields)
        return Response(fields)
