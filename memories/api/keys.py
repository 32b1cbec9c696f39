from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import IdentifierField, StrictSerializer, TextField, TimeField
from memories.services.idempotency import Receipt
from tenants.actors import granted
from tenants.errors import NotFound
from tenants.models import ApiKey, Namespace
from tenants.rights import Scope, Source
from tenants.scope import tenant_scope
from tenants.services.keys import issue_key, revoke_key, visible_keys
from tenants.services.limits import LARGEST_LIMIT


class NewKeySerializer(StrictSerializer):
    name = TextField(max_length=100)
    scopes = serializers.ListField(child=serializers.ChoiceField(Scope.choices), min_length=1)
    source_ceiling = serializers.ChoiceField(Source.choices, default=Source.USER.value)
    namespaces = serializers.ListField(
        child=IdentifierField(), required=False, allow_null=True, min_length=1, max_length=100
    )
    user_id = IdentifierField(required=False, allow_null=True)
    expires_at = TimeField(required=False, allow_null=True)
    requests_per_minute = serializers.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=LARGEST_LIMIT
    )
    writes_per_day = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=LARGEST_LIMIT)


class KeySerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    prefix = serializers.CharField()
    api_key = serializers.CharField(allow_null=True, help_text="Shown once, in the reply that creates the key.")
    scopes = serializers.ListField(child=serializers.ChoiceField(Scope.choices))
    source_ceiling = serializers.ChoiceField(Source.choices)
    namespaces = serializers.ListField(child=serializers.CharField(), allow_null=True, help_text="Null for all.")
    user_id = serializers.CharField(source="user.external_id", allow_null=True)
    requests_per_minute = serializers.IntegerField(allow_null=True)
    writes_per_day = serializers.IntegerField(allow_null=True)
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)
    revoked_at = serializers.DateTimeField(allow_null=True)


def _present(key: ApiKey, secret: str | None = None) -> dict[str, Any]:
    scopes, namespace_ids = granted(account_id=key.account_id, tenant_id=key.tenant_id)
    names = Namespace.objects.filter(id__in=namespace_ids or ()).values_list("name", flat=True)
    vars(key).update(api_key=secret, scopes=sorted(scopes), namespaces=None if namespace_ids is None else sorted(names))
    return dict(KeySerializer(key).data)


class KeyList(ApiView):
    query_serializer = PageQuerySerializer

    @extend_schema(operation_id="list_keys", responses=page_of(KeySerializer))
    def get(self, request: Request) -> Response:
        """The tenant's keys, without their secrets."""
        with tenant_scope(self.actor.tenant_id):
            keys, following = self.page(visible_keys(self.actor).select_related("user"))
            return Response({"results": [_present(key) for key in keys], "next": following})

    @extend_schema(operation_id="create_key", request=NewKeySerializer, responses={201: KeySerializer})
    def post(self, request: Request) -> Response:
        """Issue a key with no more rights than the caller's. A repeat under one Idempotency-Key omits the secret."""
        fields = self.body(NewKeySerializer)
        scopes = {Scope(scope) for scope in fields.pop("scopes")}
        secret = None

        def write() -> Receipt:
            nonlocal secret
            key, secret = issue_key(actor=self.actor, scopes=scopes, **fields)
            return Receipt(key.user_id, {"key_id": str(key.id)})

        key_id = self.once(write)["key_id"]
        with tenant_scope(self.actor.tenant_id):
            key = visible_keys(self.actor).filter(id=key_id).first()
            if key is None:
                raise NotFound("There is no such key.")
            return Response(_present(key, secret), status=201)


class KeyDetail(ApiView):
    @extend_schema(operation_id="revoke_key", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Revoke a key, from the next request on."""
        revoke_key(actor=self.actor, key_id=id)
        return Response(status=204)
