from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import IdentifierField, StrictSerializer, TextField
from memories.api.memories import CorrectionSerializer
from memories.api.presenting import MemorySerializer, memories_by_id
from memories.language.questions import question_for
from memories.models import Conflict, ConflictType
from memories.retrieval.conflicts import get_conflict, review_queue
from memories.services.idempotency import Receipt
from memories.services.review import Action, actions_for, resolve_conflict
from tenants.actors import Actor
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.namespaces import namespaces_for_read
from tenants.services.owners import find_user

ACTIONS = [action.value for action in Action]


class ConflictSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    type = serializers.ChoiceField(ConflictType.choices)
    reason = serializers.CharField()
    status = serializers.ChoiceField(["open", "resolved"])
    user_id = serializers.CharField(allow_null=True)
    memory = MemorySerializer(help_text="The record to decide on: the new statement, or the one in doubt.")
    existing = MemorySerializer(allow_null=True, help_text="What it disputes, or the changed record that it rests on.")
    question = serializers.CharField(allow_null=True, help_text="For an agent to put to the user, in their language.")
    actions = serializers.ListField(child=serializers.ChoiceField(ACTIONS))
    action = serializers.CharField(allow_null=True)
    comment = serializers.CharField()
    resolved_by = serializers.CharField(allow_null=True)
    resolved_at = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()


class ConflictQuerySerializer(PageQuerySerializer):
    user_id = IdentifierField(required=False, help_text="Without it, the whole queue, which needs the scope `review`.")
    shared = serializers.BooleanField(default=False)
    type = serializers.ChoiceField(ConflictType.choices, required=False)
    namespace = IdentifierField(required=False)


class ResolutionSerializer(StrictSerializer):
    action = serializers.ChoiceField(ACTIONS)
    memory = CorrectionSerializer(required=False, help_text="With `correct`: the fields of a PATCH.")
    comment = TextField(default="", allow_blank=True, max_length=2000)


def present_conflicts(actor: Actor, conflicts: list[Conflict]) -> list[dict[str, Any]]:
    memories = memories_by_id(
        actor, [id for conflict in conflicts for id in (conflict.memory_id, conflict.existing_id)]
    )
    return [_present(c, memories[str(c.memory_id)], memories.get(str(c.existing_id))) for c in conflicts]


def _present(conflict: Conflict, memory: dict[str, Any], existing: dict[str, Any] | None) -> dict[str, Any]:
    stands = existing is not None and existing["status"] == "active"
    rival = existing.get("content", "") if existing and stands else ""
    can_ask = memory.get("content") and not conflict.resolved_at
    return {
        "id": conflict.id,
        "type": conflict.type,
        "reason": conflict.reason,
        "status": "resolved" if conflict.resolved_at else "open",
        "user_id": memory.get("user_id"),
        "memory": memory,
        "existing": existing,
        "question": question_for(conflict.type, memory["content"], rival) if can_ask else None,
        "actions": actions_for(conflict),
        "action": conflict.action or None,
        "comment": conflict.comment,
        "resolved_by": conflict.resolved_by or None,
        "resolved_at": conflict.resolved_at,
        "created_at": conflict.created_at,
    }


class ConflictList(ApiView):
    query_serializer = ConflictQuerySerializer

    @extend_schema(operation_id="list_conflicts", responses=page_of(ConflictSerializer))
    def get(self, request: Request) -> Response:
        """The open review items, oldest first."""
        actor, query = self.actor, self.query
        narrowed = "user_id" in query or query["shared"] or actor.bound_user_id
        actor.require(Scope.READ if narrowed and not actor.can(Scope.REVIEW) else Scope.REVIEW)
        with tenant_scope(actor.tenant_id):
            queue = review_queue(actor)
            if "user_id" in query:
                user = find_user(actor=actor, user_id=query["user_id"])
                queue = queue.filter(user=user) if user else queue.none()
            if query["shared"]:
                queue = queue.filter(user=None)
            if "type" in query:
                queue = queue.filter(type=query["type"])
            if "namespace" in query:
                named = namespaces_for_read(actor=actor, names=[query["namespace"]], field="namespace")
                queue = queue.filter(namespace__in=named)
            conflicts, following = self.page(queue, oldest_first=True)
            return Response({"results": present_conflicts(actor, conflicts), "next": following})


class ConflictView(ApiView):
    def reply_with(self, conflict_id: UUID) -> Response:
        with tenant_scope(self.actor.tenant_id):
            return Response(present_conflicts(self.actor, [get_conflict(self.actor, conflict_id)])[0])


class ConflictDetail(ConflictView):
    @extend_schema(operation_id="get_conflict", responses=ConflictSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """One review item, open or resolved."""
        if not self.actor.can(Scope.REVIEW):
            self.actor.require(Scope.READ)
        return self.reply_with(id)


class ConflictResolve(ConflictView):
    @extend_schema(operation_id="resolve_conflict", request=ResolutionSerializer, responses=ConflictSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Decide a review item. Of two callers on one item, the second gets a 409."""
        self.actor.require(Scope.REVIEW)
        body = self.body(ResolutionSerializer)

        def write() -> Receipt:
            conflict = resolve_conflict(
                actor=self.actor,
                conflict_id=id,
                action=body["action"],
                fields=body.get("memory"),
                comment=body["comment"],
            )
            return Receipt(conflict.user_id, {})

        self.once(write)
        return self.reply_with(id)
