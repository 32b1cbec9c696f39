"""The routes that take filters: `search`, `get_all` and `delete_all`."""

import ast
import json
from contextlib import suppress
from datetime import datetime
from typing import Any

from django.utils import timezone
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from integrations.mem0.base import FixedField, Mem0View, OptionsSerializer, PageSerializer, VersionedSerializer
from integrations.mem0.clearing import delete_selected
from integrations.mem0.presenting import FIELDS, present
from integrations.mem0.selection import end_of_day, read_selection
from memories.api.fields import FractionField, IdentifierField, JsonObjectField, TextField, TimeField
from memories.api.search import LONGEST_QUERY, MOST_RESULTS
from memories.models import Status, has_status
from memories.retrieval.activity import trace_read
from memories.retrieval.request import DEFAULT_TOP_K, FAST, MEMORIES, THOROUGH, SearchRequest
from memories.retrieval.results import MemoryResult
from memories.retrieval.search import search
from tenants.rights import Scope
from tenants.scope import tenant_scope


class EndField(TimeField):
    def to_internal_value(self, data: Any) -> datetime:
        return super().to_internal_value(end_of_day(data))


class QueryObjectField(JsonObjectField):
    """An object in a query string, where the Python client writes its repr and others write JSON."""

    def to_internal_value(self, data: Any) -> Any:
        for read in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return super().to_internal_value(json.loads(json.dumps(read(data), allow_nan=False)))
        raise serializers.ValidationError("Must be a JSON object.")


class ReadSerializer(VersionedSerializer):
    filters = JsonObjectField(required=False)
    categories = serializers.ListField(child=TextField(max_length=255), required=False, allow_empty=False)
    metadata = JsonObjectField(required=False)
    latest_only = FixedField(True)
    show_expired = FixedField(False)

    def get_fields(self) -> dict[str, Any]:
        # The name `fields` is taken on the class.
        wanted = serializers.ListField(child=serializers.ChoiceField([*FIELDS, "score"]), default=list(FIELDS))
        return super().get_fields() | {"fields": wanted}


class SearchSerializer(ReadSerializer):
    query = TextField(max_length=LONGEST_QUERY)
    top_k = serializers.IntegerField(default=DEFAULT_TOP_K, min_value=1, max_value=MOST_RESULTS)
    threshold = FractionField(default=0.0)
    rerank = serializers.BooleanField(default=False)
    keyword_search = FixedField(True)


class ListSerializer(ReadSerializer):
    start_date = TimeField(required=False)
    end_date = EndField(required=False)


class DeleteAllSerializer(OptionsSerializer):
    user_id = IdentifierField(required=False)
    agent_id = IdentifierField(required=False)
    run_id = IdentifierField(required=False)
    filters = QueryObjectField(required=False)
    metadata = QueryObjectField(required=False)


class Search(Mem0View):
    def post(self, request: Request) -> Response:
        options = self.body(SearchSerializer)
        selection = read_selection(options)
        asked = SearchRequest(
            query=options["query"],
            user_id=selection.user_id,
            filters=selection.filters,
            include=[MEMORIES],  # A caller may get, update or delete any result by its id.
            top_k=options["top_k"],
            min_score=options["threshold"],
            mode=THOROUGH if options["rerank"] else FAST,
            quoted=False,
        )
        outcome = search(actor=self.actor, request=asked)
        results = [
            _only(options["fields"], present(result.record, selection.user_id)) | {"score": result.match.score}
            for result in outcome.results
            if isinstance(result, MemoryResult)
        ]
        return Response({"results": results, "warnings": outcome.warnings})


class MemoryList(Mem0View):
    write_query_serializer = PageSerializer

    def post(self, request: Request) -> Response:
        options = self.body(ListSerializer)
        selection = read_selection(options)
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            active = selection.records(self.actor).filter(has_status(Status.ACTIVE, timezone.now()))
            records, page = self.numbered_page(active.order_by("-id"))
            trace_read(self.actor, records[0].user_id if records else None, records)
        results = [_only(options["fields"], present(record, selection.user_id)) for record in records]
        return Response({**page, "results": results})


class DeleteAll(Mem0View):
    write_query_serializer = DeleteAllSerializer

    def delete(self, request: Request) -> Response:
        self.body(OptionsSerializer)  # A filter that was sent in the body must not be passed over.
        count = delete_selected(actor=self.actor, selection=read_selection(self.query))
        return Response({"message": "The memories were deleted.", "deleted": count})


def _only(fields: list[str], memory: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in memory.items() if name == "id" or name in fields}
