from datetime import UTC
from functools import cache, partial
from typing import Any

from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView
from memories.api.fields import (
    AnyJsonField,
    FractionField,
    IdentifierField,
    JsonObjectField,
    StrictSerializer,
    TextField,
    TimeField,
)
from memories.api.presenting import EvidenceSerializer, OptionalTextField
from memories.models import Kind, MemoryScope, Role, Status
from memories.retrieval.filters import FIELD_NAMES, OPERATORS
from memories.retrieval.request import DEFAULT_TOP_K, FAST, MEMORIES, MESSAGES, THOROUGH, SearchRequest
from memories.retrieval.search import search
from tenants.rights import Source

LONGEST_QUERY = 20_000
MOST_RESULTS = 200
MOST_NAMESPACES = 100

# Looking up the active zone for each time would take most of the time spent on presenting.
UtcTimeField = partial(serializers.DateTimeField, default_timezone=UTC)


class SearchSerializer(StrictSerializer):
    query = TextField(max_length=LONGEST_QUERY)
    user_id = IdentifierField(required=False, help_text="Shared knowledge is searched beside this user's own.")
    shared = serializers.BooleanField(default=False, help_text="Search shared knowledge alone, with no `user_id`.")
    top_k = serializers.IntegerField(default=DEFAULT_TOP_K, min_value=1, max_value=MOST_RESULTS)
    include = serializers.ListField(
        child=serializers.ChoiceField([MEMORIES, MESSAGES]), required=False, allow_empty=False, max_length=2
    )
    namespaces = serializers.ListField(
        child=IdentifierField(), required=False, allow_null=True, allow_empty=False, max_length=MOST_NAMESPACES
    )
    filters = JsonObjectField(
        required=False,
        help_text=f"Maps a field ({', '.join(FIELD_NAMES)}) to a value or to operators ({', '.join(OPERATORS)}). "
        "All must hold. A filter on kind, entity, key, tags or confidence leaves messages out.",
    )
    min_score = FractionField(default=0.0)
    session_id = IdentifierField(required=False, allow_null=True, help_text="Adds this session's own memories.")
    as_of = TimeField(required=False, allow_null=True, help_text="Search what held, and had been said, at this time.")
    mode = serializers.ChoiceField([FAST, THOROUGH], default=FAST)
    explain = serializers.BooleanField(default=False)


class ResultSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="match.id")
    score = serializers.FloatField(source="match.score", help_text="From 0 to 1; higher is better.")
    namespace = serializers.CharField()
    session_id = serializers.CharField(allow_null=True)
    shared = serializers.BooleanField()
    explain = serializers.DictField(
        source="match.signals",
        child=serializers.FloatField(),
        required=False,
        help_text="If asked for: each signal's part in the score, in log-odds.",
    )


class MemoryResultSerializer(ResultSerializer):
    type = serializers.ChoiceField(["memory"])
    content = serializers.CharField(source="record.content")
    kind = serializers.ChoiceField(Kind.choices, source="record.kind")
    source = serializers.ChoiceField(Source.choices, source="record.source")  # type: ignore[assignment]
    status = serializers.ChoiceField(Status.choices)
    scope = serializers.ChoiceField(MemoryScope.choices, source="record.scope")
    confidence = serializers.FloatField(source="record.confidence")
    importance = serializers.FloatField(source="record.importance")
    entity = OptionalTextField(source="record.entity")
    key = OptionalTextField(source="record.key")
    value = AnyJsonField(source="record.value", allow_null=True)
    negated = serializers.BooleanField(source="record.negated")
    hedged = serializers.BooleanField(source="record.hedged")
    tags = serializers.ListField(source="record.tags", child=serializers.CharField())
    metadata = JsonObjectField(source="record.metadata")
    agent_id = OptionalTextField(source="record.agent_id")
    evidence = EvidenceSerializer(many=True)
    disputed = serializers.BooleanField(source="record.disputed")
    needs_review = serializers.BooleanField(source="record.needs_review")
    stated_at = UtcTimeField(source="record.stated_at")
    valid_from = UtcTimeField(source="record.valid_from")
    valid_to = UtcTimeField(source="record.valid_to", allow_null=True)
    created_at = UtcTimeField(source="record.created_at")
    expires_at = UtcTimeField(source="record.expires_at", allow_null=True)


class MessageResultSerializer(ResultSerializer):
    type = serializers.ChoiceField(["message"])
    content = serializers.CharField(help_text="Of a long message, the passage from `start` to `end`.")
    masked = serializers.BooleanField(help_text="Words of a fact that no longer holds are hidden.")
    start = serializers.IntegerField(source="match.start")
    end = serializers.IntegerField(source="match.end")
    external_id = OptionalTextField(source="message.external_id")
    role = serializers.ChoiceField(Role.choices, source="message.role")
    name = OptionalTextField(source="message.name")
    metadata = JsonObjectField(source="message.metadata")
    created_at = UtcTimeField(source="message.created_at")


RESULT_SERIALIZERS: dict[str, Any] = {"memory": MemoryResultSerializer, "message": MessageResultSerializer}


class SearchReplySerializer(serializers.Serializer[Any]):
    trace_id = serializers.UUIDField()
    results = PolymorphicProxySerializer(
        component_name="SearchResult", serializers=RESULT_SERIALIZERS, resource_type_field_name="type", many=True
    )
    warnings = serializers.ListField(child=serializers.CharField(), help_text="Such as a fall-back to keywords.")


class Search(ApiView):
    writes = False

    @extend_schema(operation_id="search", request=SearchSerializer, responses=SearchReplySerializer)
    def post(self, request: Request) -> Response:
        """Find the memories and past messages that answer a query."""
        asked = SearchRequest(**self.body(SearchSerializer))
        outcome = search(actor=self.actor, request=asked)
        results = [_presenter(result.type, asked.explain).to_representation(result) for result in outcome.results]
        return Response({"trace_id": outcome.trace_id, "results": results, "warnings": outcome.warnings})


@cache
def _presenter(result_type: str, explain: bool) -> serializers.Serializer[Any]:
    # Building a serializer's fields takes longer than presenting ten results with it.
    presenter = RESULT_SERIALIZERS[result_type]()
    if not explain:
        del presenter.fields["explain"]
    return presenter
