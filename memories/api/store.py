"""The key-value store. Its reads are POSTs, since labels name users and must stay out of URLs."""

import unicodedata
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView
from memories.api.fields import AnyJsonField, IdentifierField, JsonObjectField, StrictSerializer, TextField
from memories.api.memories import LONGEST_CONTENT
from memories.api.namespaces import LARGEST_INTEGER
from memories.api.problems import or_not_stored
from memories.retrieval.store.items import DEFAULT_USER_AT, OWNER, Store, find_item
from memories.retrieval.store.labels import list_labels
from memories.retrieval.store.searching import ItemSearch, search_items
from memories.services.idempotency import Receipt
from memories.services.store.admission import LONGEST_TTL_SECONDS
from memories.services.store.serving import note_served
from memories.services.store.writing import Write, write_items
from tenants.models import DEFAULT_NAMESPACE
from tenants.scope import tenant_scope

MOST_LABELS = 32
MOST_WRITES = 500
LONGEST_KEY = 4096


class LabelField(IdentifierField):
    def to_internal_value(self, data: Any) -> str:
        if data == OWNER:
            raise serializers.ValidationError(f"{OWNER} is a template that was not filled in.")
        return super().to_internal_value(data)


class LabelsField(serializers.ListField):
    def __init__(self, **options: Any) -> None:
        super().__init__(child=LabelField(), max_length=MOST_LABELS, **options)


@extend_schema_field({"type": "string", "maxLength": LONGEST_KEY})
class ItemKeyField(AnyJsonField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str) or len(data) > LONGEST_KEY:
            raise serializers.ValidationError(f"Must be a string of at most {LONGEST_KEY} characters.")
        if any(character == "\0" or unicodedata.category(character) == "Cs" for character in data):
            raise serializers.ValidationError("Must not hold NUL or unpaired surrogates.")
        return data


def _count(default: int) -> serializers.IntegerField:
    return serializers.IntegerField(default=default, min_value=0, max_value=LARGEST_INTEGER)


class StoreSerializer(StrictSerializer):
    namespace = IdentifierField(default=DEFAULT_NAMESPACE, help_text="Its grants and its TTL apply to the items.")
    user_at = serializers.IntegerField(
        default=DEFAULT_USER_AT,
        allow_null=True,
        min_value=0,
        max_value=MOST_LABELS - 1,
        help_text="Which label, from 0, is the user_id. An item with no such label is shared.",
    )
    shared_roots = LabelsField(default=list, help_text="Items whose first label is one of these are shared.")


class ItemWriteSerializer(StrictSerializer):
    labels = LabelsField(min_length=1)
    key = ItemKeyField()
    value = AnyJsonField(allow_null=True, help_text="Null deletes the item.")
    search_text = TextField(
        required=False,
        allow_blank=True,
        allow_null=True,
        max_length=LONGEST_CONTENT,
        help_text="What a query is matched with: by default the value's words. Blank leaves the item unranked.",
    )
    ttl_seconds = serializers.FloatField(
        required=False, allow_null=True, min_value=0.001, max_value=LONGEST_TTL_SECONDS
    )


class StoreWriteSerializer(StoreSerializer):
    writes = serializers.ListField(child=ItemWriteSerializer(), min_length=1, max_length=MOST_WRITES)


class StoreGetSerializer(StoreSerializer):
    labels = LabelsField()
    key = ItemKeyField()
    refresh_ttl = serializers.BooleanField(default=True)


class StoreSearchSerializer(StoreSerializer):
    prefix = LabelsField(default=list)
    filter = JsonObjectField(default=dict, help_text="Fields of the value, nested or with $eq $ne $gt $gte $lt $lte.")
    query = TextField(default="", allow_blank=True, max_length=LONGEST_CONTENT)
    limit = _count(10)
    offset = _count(0)
    refresh_ttl = serializers.BooleanField(default=True)


class StoreLabelsSerializer(StoreSerializer):
    prefixes = serializers.ListField(child=LabelsField(), default=list, max_length=10, help_text="* is any label.")
    suffixes = serializers.ListField(child=LabelsField(), default=list, max_length=10)
    max_depth = serializers.IntegerField(default=None, allow_null=True, min_value=0, max_value=LARGEST_INTEGER)
    limit = _count(100)
    offset = _count(0)


class StoreItemSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="record.id", help_text="Of its memory.")
    labels = serializers.ListField(child=serializers.CharField())
    key = serializers.CharField(source="record.key", allow_blank=True)
    value = AnyJsonField()
    score = serializers.FloatField(allow_null=True)
    created_at = serializers.DateTimeField(source="record.created_at")
    updated_at = serializers.DateTimeField(source="record.updated_at")
    expires_at = serializers.DateTimeField(source="record.expires_at", allow_null=True)


class StoreWrittenSerializer(serializers.Serializer[Any]):
    stored = serializers.BooleanField(help_text="Always true.")


class StoreGotSerializer(serializers.Serializer[Any]):
    item = StoreItemSerializer(allow_null=True)


class StoreFoundSerializer(serializers.Serializer[Any]):
    items = StoreItemSerializer(many=True)
    warnings = serializers.ListField(child=serializers.CharField())


class StorePathsSerializer(serializers.Serializer[Any]):
    paths = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))


class StoreView(ApiView):
    writes = False

    def store_and_body(self, serializer: type[StoreSerializer]) -> tuple[Store, dict[str, Any]]:
        body = self.body(serializer)
        return Store(**{name: body.pop(name) for name in ("namespace", "user_at", "shared_roots")}), body


class StoreWrite(StoreView):
    writes = True

    @extend_schema(
        operation_id="write_items", request=StoreWriteSerializer, responses=or_not_stored(StoreWrittenSerializer)
    )
    def post(self, request: Request) -> Response:
        """Put and delete items: all of them or none. What cannot be kept exactly as it is gets a 400."""
        store, body = self.store_and_body(StoreWriteSerializer)

        def write() -> Receipt:
            owner_ids = write_items(actor=self.actor, store=store, writes=[Write(**each) for each in body["writes"]])
            return Receipt(next(iter(owner_ids), None), {"stored": True})

        return Response(self.once(write))


class StoreGet(StoreView):
    @extend_schema(operation_id="get_item", request=StoreGetSerializer, responses=StoreGotSerializer)
    def post(self, request: Request) -> Response:
        """One item, or null if there is none."""
        store, body = self.store_and_body(StoreGetSerializer)
        with tenant_scope(self.actor.tenant_id):
            item = find_item(self.actor, store, body["labels"], body["key"])
        note_served(actor=self.actor, items=[item] if item else [], refresh_ttl=body["refresh_ttl"])
        return Response(StoreGotSerializer({"item": item}).data)


class StoreSearch(StoreView):
    @extend_schema(operation_id="search_items", request=StoreSearchSerializer, responses=StoreFoundSerializer)
    def post(self, request: Request) -> Response:
        """The items under a prefix: oldest first, or with a query best first."""
        store, body = self.store_and_body(StoreSearchSerializer)
        refresh_ttl = body.pop("refresh_ttl")
        found = search_items(actor=self.actor, store=store, search=ItemSearch(**body))
        note_served(actor=self.actor, items=found.items, refresh_ttl=refresh_ttl)
        return Response(StoreFoundSerializer(found).data)


class StoreLabels(StoreView):
    @extend_schema(operation_id="list_item_labels", request=StoreLabelsSerializer, responses=StorePathsSerializer)
    def post(self, request: Request) -> Response:
        """The paths of labels that hold items, in order."""
        store, body = self.store_and_body(StoreLabelsSerializer)
        return Response({"paths": list_labels(actor=self.actor, store=store, **body)})
