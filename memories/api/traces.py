from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import IdentifierField, JsonObjectField
from memories.models import TraceKind
from memories.monitoring.reporting import OTEL_TRACE_ID
from memories.retrieval.activity import visible_traces
from memories.retrieval.records import visible_memories
from tenants.errors import NotFound
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.owners import find_user


class TraceSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    kind = serializers.ChoiceField(TraceKind.choices)
    user_id = serializers.CharField(source="user.external_id", allow_null=True)
    actor = serializers.CharField(source="actor_name")
    query = serializers.CharField()
    options = JsonObjectField()
    served = serializers.ListField(child=JsonObjectField(), help_text="Ids, offsets and scores; never the text.")
    memory_ids = serializers.ListField(child=serializers.UUIDField())
    prompt = serializers.CharField(help_text="A context's exact text. Empty once something in it has been removed.")
    left_out = serializers.ListField(
        child=JsonObjectField(), help_text="What a context left out, each with its reason."
    )
    shares = serializers.DictField(child=serializers.IntegerField(), help_text="A context's tokens by section.")
    warnings = serializers.ListField(child=serializers.CharField())
    timings = JsonObjectField(help_text="Milliseconds by stage.")
    duration_ms = serializers.FloatField()
    otel_trace_id = serializers.CharField(
        source=f"options.{OTEL_TRACE_ID}",
        allow_null=True,
        help_text="The OpenTelemetry trace that holds its spans, if any were sent.",
    )
    created_at = serializers.DateTimeField()


class TraceQuerySerializer(PageQuerySerializer):
    user_id = IdentifierField()


class TraceList(ApiView):
    query_serializer = TraceQuerySerializer

    @extend_schema(operation_id="list_traces", responses=page_of(TraceSerializer))
    def get(self, request: Request) -> Response:
        """The reads of one user's memory, newest first."""
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            user = find_user(actor=self.actor, user_id=self.query["user_id"])
            traces = visible_traces(self.actor).select_related("user")
            found, following = self.page(traces.filter(user=user) if user else traces.none())
        return Response({"results": TraceSerializer(found, many=True).data, "next": following})


class TraceDetail(ApiView):
    @extend_schema(operation_id="get_trace", responses=TraceSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """What one read asked, what it served and why."""
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            trace = visible_traces(self.actor).select_related("user").filter(id=id).first()
        if trace is None:
            raise NotFound("There is no such trace.")
        return Response(TraceSerializer(trace).data)


class MemoryTraces(ApiView):
    query_serializer = PageQuerySerializer

    @extend_schema(operation_id="list_memory_traces", responses=page_of(TraceSerializer))
    def get(self, request: Request, id: UUID) -> Response:
        """The reads that served a memory, so that decisions built on a wrong one can be found."""
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            record = visible_memories(self.actor).filter(id=id).first()
            if record is None:
                raise NotFound("There is no such memory.")
            traces = visible_traces(self.actor).select_related("user").filter(memory_ids__contains=[id])
            found, following = self.page(traces.filter(user=record.user_id) if record.user_id else traces)
        return Response({"results": TraceSerializer(found, many=True).data, "next": following})
