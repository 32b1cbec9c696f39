from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import AnyJsonField, IdentifierField, StrictSerializer
from memories.api.namespaces import LARGEST_INTEGER
from memories.api.problems import or_not_stored
from memories.retrieval.state import get_state_entry, visible_state
from memories.services.state import delete_state, put_state
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.owners import find_user


class StateEntrySerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    key = serializers.CharField()
    value = AnyJsonField(allow_null=True)
    version = serializers.IntegerField(help_text="Rises with each write, and is never given twice in a session.")
    updated_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)


class StateWriteSerializer(StrictSerializer):
    user_id = IdentifierField()
    session_id = IdentifierField()
    namespace = IdentifierField(required=False, allow_null=True)
    agent_id = IdentifierField(required=False, allow_null=True)
    key = IdentifierField()
    value = AnyJsonField(allow_null=True)
    ttl_seconds = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=LARGEST_INTEGER)
    if_version = serializers.IntegerField(
        required=False, allow_null=True, min_value=0, help_text="Write only over this version; 0 for only if absent."
    )


class StateQuerySerializer(PageQuerySerializer):
    user_id = IdentifierField()
    session_id = IdentifierField()
    key = IdentifierField(required=False)


class StateList(ApiView):
    query_serializer = StateQuerySerializer

    @extend_schema(operation_id="list_state", responses=page_of(StateEntrySerializer))
    def get(self, request: Request) -> Response:
        """A session's working state, or one key of it."""
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            user = find_user(actor=self.actor, user_id=self.query["user_id"])
            rows = visible_state(self.actor).filter(session__user=user, session__external_id=self.query["session_id"])
            if "key" in self.query:
                rows = rows.filter(key=self.query["key"])
            entries, following = self.page(rows, oldest_first=True)
        return Response({"results": StateEntrySerializer(entries, many=True).data, "next": following})

    @extend_schema(
        operation_id="put_state", request=StateWriteSerializer, responses=or_not_stored(StateEntrySerializer)
    )
    def put(self, request: Request) -> Response:
        """Set a key. If `if_version` does not hold, the answer is 409 and nothing changes."""
        return Response(StateEntrySerializer(put_state(actor=self.actor, **self.body(StateWriteSerializer))).data)


class StateDetail(ApiView):
    @extend_schema(operation_id="get_state", responses=StateEntrySerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """One entry."""
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            return Response(StateEntrySerializer(get_state_entry(self.actor, id)).data)

    @extend_schema(operation_id="delete_state", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete one entry."""
        delete_state(actor=self.actor, entry_id=id)
        return Response(status=204)
