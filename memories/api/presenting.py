"""How a memory looks in every reply that holds one."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from rest_framework import serializers

from memories.api.fields import AnyJsonField, JsonObjectField
from memories.models import Kind, MemoryRecord, MemoryScope, Status
from memories.retrieval.quotes import evidence_of
from memories.retrieval.records import visible_memories, with_review_flags
from tenants.actors import Actor
from tenants.rights import Scope, Source


class EvidenceSerializer(serializers.Serializer[Any]):
    message_id = serializers.UUIDField()
    external_id = serializers.CharField(allow_null=True)
    session_id = serializers.CharField()
    start = serializers.IntegerField(help_text="In Unicode code points of the stored message.")
    end = serializers.IntegerField()
    quote = serializers.CharField()


class OptionalTextField(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: str) -> Any:
        return value or None


class MemorySerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    status = serializers.ChoiceField(Status.choices, source="status_now")
    user_id = serializers.CharField(source="user.external_id", allow_null=True)
    shared = serializers.BooleanField()
    namespace = serializers.CharField(source="namespace.name")
    scope = serializers.ChoiceField(MemoryScope.choices)
    session_id = serializers.CharField(source="session.external_id", allow_null=True)
    agent_id = OptionalTextField()
    run_id = OptionalTextField()
    content = serializers.CharField()
    kind = serializers.ChoiceField(Kind.choices)
    tags = serializers.ListField(child=serializers.CharField())
    metadata = JsonObjectField()
    entity = OptionalTextField()
    key = OptionalTextField()
    value = AnyJsonField(allow_null=True)
    negated = serializers.BooleanField()
    multi = serializers.BooleanField()
    hedged = serializers.BooleanField()
    source = serializers.ChoiceField(Source.choices)  # type: ignore[assignment]
    confidence = serializers.FloatField()
    importance = serializers.FloatField()
    safety = serializers.BooleanField()
    pinned = serializers.BooleanField()
    evidence = EvidenceSerializer(many=True)
    derived_from = serializers.ListField(child=serializers.UUIDField())
    superseded_by = serializers.UUIDField(source="superseded_by_id", allow_null=True)
    disputed = serializers.BooleanField()
    needs_review = serializers.BooleanField()
    revision = serializers.IntegerField()
    stated_at = serializers.DateTimeField()
    valid_from = serializers.DateTimeField()
    valid_to = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()
    last_confirmed_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)
    access_count = serializers.IntegerField()


def presentable_memories(actor: Actor) -> QuerySet[MemoryRecord]:
    records = visible_memories(actor).select_related("user", "namespace", "session")
    return with_review_flags(records).prefetch_related("parent_links")


def present_memories(actor: Actor, records: Iterable[MemoryRecord]) -> list[dict[str, Any]]:
    records = list(records)
    evidence = evidence_of([record.id for record in records], actor=actor)
    now = timezone.now()
    for record in records:
        vars(record).update(
            status_now=record.status_at(now),
            shared=record.user_id is None,
            evidence=evidence.get(record.id, []),
            derived_from=[link.parent_id for link in record.parent_links.all()],
        )
    return list(MemorySerializer(records, many=True).data)


def memories_by_id(actor: Actor, ids: Iterable[UUID | str | None]) -> dict[str, dict[str, Any]]:
    """Those that the actor may see, as they are now."""
    records = presentable_memories(actor).filter(id__in=[memory_id for memory_id in ids if memory_id])
    presented = {memory["id"]: memory for memory in present_memories(actor, records)}
    if actor.can(Scope.READ):
        return presented
    # A key that may only write learns what became of its write, and nothing that others wrote.
    return {memory_id: {"id": memory_id, "status": memory["status"]} for memory_id, memory in presented.items()}
