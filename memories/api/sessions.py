from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import IdentifierField, StrictSerializer
from memories.api.presenting import OptionalTextField
from memories.retrieval.state import get_session, visible_sessions
from memories.retrieval.summaries import summary_of
from memories.services.idempotency import Receipt
from memories.services.session_ending import close_session, delete_session
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.owners import find_user


class SessionSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    user_id = serializers.CharField(source="user.external_id")
    session_id = serializers.CharField(source="external_id")
    namespace = serializers.CharField(source="namespace.name")
    agent_id = OptionalTextField()
    message_count = serializers.IntegerField(source="next_position", help_text="With those that retention dropped.")
    created_at = serializers.DateTimeField()
    last_active_at = serializers.DateTimeField()
    closed_at = serializers.DateTimeField(allow_null=True)


class SummaryLineSerializer(serializers.Serializer[Any]):
    text = serializers.CharField()
    role = OptionalTextField(help_text="Null, like `name` and `message_id`, where an LLM wrote the line.")
    name = OptionalTextField()
    message_id = serializers.UUIDField(allow_null=True)
    said_at = serializers.DateTimeField()


class SummarisedSessionSerializer(SessionSerializer):
    summary = SummaryLineSerializer(many=True, source="summary.lines")
    unsummarised = serializers.IntegerField(source="summary.unsummarised", help_text="Messages not yet considered.")


class SessionQuerySerializer(PageQuerySerializer):
    user_id = IdentifierField()
    session_id = IdentifierField(required=False)
    closed = serializers.BooleanField(required=False)


class SessionList(ApiView):
    query_serializer = SessionQuerySerializer

    @extend_schema(operation_id="list_sessions", responses=page_of(SessionSerializer))
    def get(self, request: Request) -> Response:
        """A user's sessions, newest first."""
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            rows = visible_sessions(self.actor).filter(user=find_user(actor=self.actor, user_id=self.query["user_id"]))
            if "session_id" in self.query:
                rows = rows.filter(external_id=self.query["session_id"])
            if "closed" in self.query:
                rows = rows.filter(closed_at__isnull=not self.query["closed"])
            sessions, following = self.page(rows)
        return Response({"results": SessionSerializer(sessions, many=True).data, "next": following})


class SessionDetail(ApiView):
    @extend_schema(operation_id="get_session", responses=SummarisedSessionSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """One session, with its summary."""
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            session = get_session(self.actor, id)
            vars(session)["summary"] = summary_of(session, before=session.next_position)
        return Response(SummarisedSessionSerializer(session).data)

    @extend_schema(operation_id="delete_session", responses={204: None})
    def delete(self, request: Request, id: UUID) -> Response:
        """Delete a session with its messages, state, summary and own memories. Long-term memories stay."""
        delete_session(actor=self.actor, session_id=id)
        return Response(status=204)


class SessionClose(ApiView):
    @extend_schema(operation_id="close_session", request=None, responses=SessionSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Close a session, so that its summary becomes a memory. A new message reopens it."""
        self.body(StrictSerializer)
        self.once(lambda: Receipt(close_session(actor=self.actor, session_id=id).user_id, {}))
        with tenant_scope(self.actor.tenant_id):
            return Response(SessionSerializer(get_session(self.actor, id)).data)
