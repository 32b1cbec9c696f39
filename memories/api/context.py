from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView
from memories.api.fields import FractionField, IdentifierField, JsonObjectField, StrictSerializer, TextField
from memories.api.search import LONGEST_QUERY, MOST_NAMESPACES
from memories.prompt.layout import LANGUAGES
from memories.retrieval.context import request as defaults
from memories.retrieval.context.building import build_context
from memories.retrieval.request import FAST, THOROUGH
from tenants.models import HistoryStrategy

MOST_TOKENS = 1_000_000


class ContextRequestSerializer(StrictSerializer):
    user_id = IdentifierField()
    session_id = IdentifierField(required=False, allow_null=True)
    query = TextField(
        required=False,
        allow_null=True,
        allow_blank=True,
        max_length=LONGEST_QUERY,
        help_text="By default, the user's latest message in the session.",
    )
    max_tokens = serializers.IntegerField(default=defaults.DEFAULT_MAX_TOKENS, min_value=1, max_value=MOST_TOKENS)
    strategy = serializers.ChoiceField(HistoryStrategy.choices, required=False, help_text="By default, the tenant's.")
    window = serializers.IntegerField(
        default=defaults.DEFAULT_WINDOW, min_value=1, max_value=10_000, help_text="Exchanges kept by `window`."
    )
    history_tokens = serializers.IntegerField(
        default=defaults.DEFAULT_HISTORY_TOKENS,
        min_value=0,
        max_value=MOST_TOKENS,
        help_text="Past this many, `summary_buffer` summarises.",
    )
    language = serializers.ChoiceField(LANGUAGES, required=False, help_text="Of the labels. By default, the query's.")
    namespaces = serializers.ListField(
        child=IdentifierField(), required=False, allow_null=True, allow_empty=False, max_length=MOST_NAMESPACES
    )
    filters = JsonObjectField(required=False, help_text="As in a search. They narrow what the query recalls.")
    min_score = FractionField(default=defaults.DEFAULT_MIN_SCORE)
    mode = serializers.ChoiceField([FAST, THOROUGH], default=FAST)


class ContextSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(allow_blank=True, help_text="A block for the system prompt; empty if nothing applies.")
    messages = serializers.ListField(child=JsonObjectField(), help_text="The recent turns, in OpenAI's shape.")
    tokens = serializers.IntegerField(help_text="Of both together. Never above `max_tokens`.")
    trace_id = serializers.UUIDField()
    sections = serializers.DictField(child=serializers.IntegerField(), help_text="Tokens by section.")
    warnings = serializers.ListField(child=serializers.CharField())


class ContextView(ApiView):
    writes = False

    @extend_schema(operation_id="build_context", request=ContextRequestSerializer, responses=ContextSerializer)
    def post(self, request: Request) -> Response:
        """What the model should know before it answers, within a token budget."""
        asked = defaults.ContextRequest(**self.body(ContextRequestSerializer))
        return Response(asdict(build_context(actor=self.actor, request=asked)))
