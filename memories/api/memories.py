from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import (
    AnyJsonField,
    FractionField,
    IdentifierField,
    JsonObjectField,
    StrictSerializer,
    TextField,
    TimeField,
)
from memories.api.presenting import MemorySerializer, memories_by_id, present_memories, presentable_memories
from memories.api.problems import or_not_stored
from memories.models import STATEMENT_KINDS, Kind, MemoryRecord, MemoryScope, Status, has_status
from memories.retrieval.activity import trace_read
from memories.rules.reconcile import Outcome
from memories.services.correction import correct_memory
from memories.services.idempotency import Receipt
from memories.services.remembering import Statement, remember
from memories.services.removal import delete_memory
from memories.services.review import confirm_memory
from memories.services.store.admission import LONGEST_TTL_SECONDS
from tenants.errors import Invalid, NotFound
from tenants.rights import Scope, Source
from tenants.scope import tenant_scope
from tenants.services.namespaces import namespaces_for_read
from tenants.services.owners import find_user

LONGEST_CONTENT = 20_000


class CorrectionSerializer(StrictSerializer):
    content = TextField(required=False, max_length=LONGEST_CONTENT)
    kind = serializers.ChoiceField(STATEMENT_KINDS, required=False)
    entity = TextField(required=False, allow_blank=True, allow_null=True, max_length=255)
    key = TextField(required=False, allow_blank=True, allow_null=True, max_length=255)
    value = AnyJsonField(required=False, allow_null=True)
    negated = serializers.BooleanField(required=False)
    source = serializers.ChoiceField(Source.choices, required=False)  # type: ignore[assignment]
    confidence = FractionField(required=False)
    importance = FractionField(required=False)
    safety = serializers.BooleanField(required=False, help_text="It never fades, and its denial waits for a person.")
    pinned = serializers.BooleanField(required=False, help_text="It never fades.")
    tags = serializers.ListField(child=TextField(max_length=255), required=False, max_length=100)
    metadata = JsonObjectField(required=False)
    valid_from = TimeField(required=False)
    expires_at = TimeField(required=False, allow_null=True)
    ttl_seconds = serializers.FloatField(
        required=False, allow_null=True, min_value=0.001, max_value=LONGEST_TTL_SECONDS
    )

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        if ttl := fields.pop("ttl_seconds", None):
            if fields.get("expires_at"):
                raise serializers.ValidationError({"ttl_seconds": "Give ttl_seconds or expires_at, not both."})
            fields["expires_at"] = timezone.now() + timedelta(seconds=ttl)
        return fields | {name: "" for name in ("entity", "key") if fields.get(name, "") is None}


class StatementSerializer(CorrectionSerializer):
    content = TextField(max_length=LONGEST_CONTENT)
    user_id = IdentifierField(required=False, allow_null=True)
    shared = serializers.BooleanField(required=False, help_text="Knowledge of the whole tenant, in place of a user.")
    namespace = IdentifierField(required=False, allow_null=True)
    scope = serializers.ChoiceField(MemoryScope.choices, required=False)
    session_id = IdentifierField(required=False, allow_null=True)
    agent_id = IdentifierField(required=False, allow_null=True)
    run_id = IdentifierField(required=False, allow_null=True)
    multi = serializers.BooleanField(required=False, help_text="On a key's first write: it holds many values.")
    stated_at = TimeField(required=False, allow_null=True)
    derived_from = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=100)


class RememberedSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField([outcome.value for outcome in Outcome])
    reason = serializers.CharField()
    memory = MemorySerializer(allow_null=True)
    conflict_id = serializers.UUIDField(allow_null=True)


class MemoryQuerySerializer(PageQuerySerializer):
    user_id = IdentifierField(required=False)
    shared = serializers.BooleanField(default=False)
    status = serializers.ChoiceField(Status.choices, default=Status.ACTIVE.value)
    namespace = IdentifierField(required=False)
    kind = serializers.ChoiceField(Kind.choices, required=False)
    source = serializers.ChoiceField(Source.choices, required=False)  # type: ignore[assignment]
    entity = IdentifierField(required=False)
    key = IdentifierField(required=False)
    session_id = IdentifierField(required=False)
    agent_id = IdentifierField(required=False)


class MemoryList(ApiView):
    query_serializer = MemoryQuerySerializer

    @extend_schema(operation_id="list_memories", responses=page_of(MemorySerializer))
    def get(self, request: Request) -> Response:
        """List one owner's memories, newest first. Store items are listed only with `kind=item`."""
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            records, following = self.page(self._matching())
            trace_read(self.actor, records[0].user_id if records else None, records)
            return Response({"results": present_memories(self.actor, records), "next": following})

    @extend_schema(
        operation_id="remember",
        request=StatementSerializer,
        responses={200: or_not_stored(RememberedSerializer), 201: RememberedSerializer},
    )
    def post(self, request: Request) -> Response:
        """Write a statement. It is reconciled with what is known, and searchable at once."""
        statement = Statement(**self.body(StatementSerializer))

        def write() -> Receipt:
            result = remember(actor=self.actor, statement=statement)
            return Receipt(result.memory.user_id, result.as_decision())

        decision = self.once(write)
        memory_id = decision.pop("memory_id")
        with tenant_scope(self.actor.tenant_id):
            decision["memory"] = memories_by_id(self.actor, [memory_id]).get(memory_id)
        return Response(
            decision, status=200 if decision["outcome"] in (Outcome.CORROBORATED, Outcome.REJECTED) else 201
        )

    def _matching(self) -> QuerySet[MemoryRecord]:
        query = self.query
        if query["shared"] == ("user_id" in query):
            raise Invalid("Name one owner: a user_id, or shared=true.", field="user_id")
        records = presentable_memories(self.actor).filter(has_status(query["status"], timezone.now()))
        user = None if query["shared"] else find_user(actor=self.actor, user_id=query["user_id"])
        records = records.filter(user=user) if user or query["shared"] else records.none()
        if "namespace" in query:
            named = namespaces_for_read(actor=self.actor, names=[query["namespace"]], field="namespace")
            records = records.filter(namespace__in=named)
        if "session_id" in query:
            records = records.filter(session__external_id=query["session_id"])
        if "kind" not in query:
            records = records.exclude(kind=Kind.ITEM)
        exact = query.keys() & {"kind", "source", "entity", "key", "agent_id"}
        return records.filter(**{name: query[name] for name in exact})


class MemoryView(ApiView):
    def reply_with(self, memory_id: UUID | str) -> Response:
        with tenant_scope(self.actor.tenant_id):
            memory = memories_by_id(self.actor, [memory_id]).get(str(memory_id))
        if memory is None:
            raise NotFound("There is no such memory.")
        return Response(memory)


class MemoryDetail(MemoryView):
    @extend_schema(operation_id="get_memory", responses=MemorySerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """Read a memory. A deleted or expired one is a 404; its history remains."""
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            records = presentable_memories(self.actor).filter(id=id).exclude(status=Status.DELETED)
            record = records.exclude(has_status(Status.EXPIRED, timezone.now())).first()
            if record is None:
                raise NotFound("There is no such memory.")
            trace_read(self.actor, record.user_id, [record])
            return Response(present_memories(self.actor, [record])[0])

    @extend_schema(operation_id="correct_memory", request=CorrectionSerializer, responses=MemorySerializer)
    def patch(self, request: Request, id: UUID) -> Response:
        """Correct a memory: the same id, a new revision."""
        correct_memory(actor=self.actor, memory_id=id, fields=self.body(CorrectionSerializer))
        return self.reply_with(id)

    @extend_schema(operation_id="delete_memory", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a memory. Its words are masked in messages, and it is not learned from them again."""
        delete_memory(actor=self.actor, memory_id=id)
        return Response(status=204)


class MemoryConfirm(MemoryView):
    @extend_schema(operation_id="confirm_memory", request=None, responses=MemorySerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Vouch for a memory. A pending one becomes active."""
        self.body(StrictSerializer)
        self.once(lambda: Receipt(confirm_memory(actor=self.actor, memory_id=id).user_id, {}))
        return self.reply_with(id)
