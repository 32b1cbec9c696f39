from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView
from memories.api.fields import AnyJsonField, JsonObjectField
from memories.api.presenting import MemorySerializer, memories_by_id
from memories.retrieval.history import history_of
from tenants.rights import Scope
from tenants.scope import tenant_scope


class RevisionSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    content = serializers.CharField(source="fields.content")
    value = AnyJsonField(source="fields.value", allow_null=True)
    before = JsonObjectField(source="fields", help_text="Every revised field, as it was.")
    replaced_at = serializers.DateTimeField()


class EventSerializer(serializers.Serializer[Any]):
    action = serializers.CharField()
    memory_id = serializers.UUIDField(source="target_id")
    actor = serializers.CharField(source="actor_name", help_text="An operator's name, or the start of a key.")
    actor_kind = serializers.CharField()
    details = JsonObjectField()
    created_at = serializers.DateTimeField()


class HistorySerializer(serializers.Serializer[Any]):
    memory = MemorySerializer()
    revisions = RevisionSerializer(many=True)
    predecessors = MemorySerializer(many=True)
    events = EventSerializer(many=True)


class MemoryHistory(ApiView):
    @extend_schema(operation_id="get_memory_history", responses=HistorySerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """A memory's earlier revisions, the records that it superseded, and who changed what."""
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            history = history_of(self.actor, id)
            memories = memories_by_id(self.actor, [id, *history.predecessor_ids])
        return Response(
            {
                "memory": memories[str(id)],
                "revisions": RevisionSerializer(history.revisions, many=True).data,
                "predecessors": [memories[str(predecessor)] for predecessor in history.predecessor_ids],
                "events": EventSerializer(history.events, many=True).data,
            }
        )
