from typing import Any
from uuid import UUID

from django.conf import settings
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import ApiView, PageQuerySerializer, page_of
from memories.api.fields import AnyJsonField, IdentifierField, JsonObjectField, StrictSerializer, TextField, TimeField
from memories.api.jobs import JobSerializer, present_job
from memories.api.presenting import OptionalTextField
from memories.api.problems import or_not_stored
from memories.language.cleaning import message_text
from memories.models import Job, JobStatus, Message, Role
from memories.retrieval.activity import get_job
from memories.retrieval.masking import masked_text, masks_of
from memories.retrieval.tool_calls import served_calls
from memories.services.idempotency import Receipt
from memories.services.messages import IncomingMessage, add_messages
from memories.services.owed import wait_until_settled
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.owners import find_user

MOST_MESSAGES = 500
LONGEST_MESSAGE = 500_000
# Clients send a model's reply back whole. These parts of it are accepted and not kept.
UNKEPT_FIELDS = ("refusal", "annotations", "audio", "function_call", "reasoning", "reasoning_content")


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "array", "items": {}}]})
class ContentField(AnyJsonField):
    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, str | list):
            raise serializers.ValidationError("Must be a string, a list of parts, or null.")
        if len(message_text(data)) > LONGEST_MESSAGE:
            raise serializers.ValidationError(f"Its text may be at most {LONGEST_MESSAGE:,} characters long.")
        return data


class IncomingMessageSerializer(StrictSerializer):
    role = serializers.ChoiceField([*Role.values, "function"])
    content = ContentField(required=False, allow_null=True, help_text="Required, except beside `tool_calls`.")
    name = TextField(required=False, allow_null=True, allow_blank=True, max_length=255)
    external_id = IdentifierField(required=False, allow_null=True)
    created_at = TimeField(required=False, allow_null=True)
    tool_calls = serializers.ListField(child=JsonObjectField(), required=False, allow_null=True, max_length=256)
    tool_call_id = IdentifierField(required=False, allow_null=True)
    metadata = JsonObjectField(required=False)

    def get_fields(self) -> dict[str, Any]:
        unkept = {name: AnyJsonField(required=False, allow_null=True, help_text="Not kept.") for name in UNKEPT_FIELDS}
        return super().get_fields() | unkept

    def validate(self, fields: dict[str, Any]) -> IncomingMessage:
        if "content" not in fields and not fields.get("tool_calls"):
            raise serializers.ValidationError({"content": "This field is required."})
        if fields["role"] == "function":
            fields["role"] = Role.TOOL.value
        return IncomingMessage(**{name: value for name, value in fields.items() if name not in UNKEPT_FIELDS})


class ConversationSerializer(StrictSerializer):
    user_id = IdentifierField()
    session_id = IdentifierField(required=False, allow_null=True)
    namespace = IdentifierField(required=False, allow_null=True)
    agent_id = IdentifierField(required=False, allow_null=True)
    run_id = IdentifierField(required=False, allow_null=True)
    messages = serializers.ListSerializer[Any](
        child=IncomingMessageSerializer(), allow_empty=False, max_length=MOST_MESSAGES
    )
    wait = serializers.BooleanField(default=False, help_text="Answer once they are searchable and reconciled.")


class MessageSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    external_id = OptionalTextField()
    session_id = serializers.CharField(source="session.external_id")
    role = serializers.ChoiceField(Role.choices)
    name = OptionalTextField()
    content = serializers.CharField(source="served.text")
    masked = serializers.BooleanField(
        source="served.masked", help_text="Words of a fact that no longer holds are hidden."
    )
    tool_calls = serializers.ListField(source="calls", child=JsonObjectField())
    tool_call_id = OptionalTextField()
    run_id = OptionalTextField()
    metadata = JsonObjectField()
    created_at = serializers.DateTimeField()


class MessageQuerySerializer(PageQuerySerializer):
    user_id = IdentifierField()
    session_id = IdentifierField(required=False)


class MessageList(ApiView):
    query_serializer = MessageQuerySerializer

    @extend_schema(operation_id="list_messages", responses=page_of(MessageSerializer))
    def get(self, request: Request) -> Response:
        """List a user's messages in the order of their arrival."""
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            user = find_user(actor=self.actor, user_id=self.query["user_id"])
            rows = self.actor.visible(Message.objects.filter(user=user)).select_related("session")
            if "session_id" in self.query:
                rows = rows.filter(session__external_id=self.query["session_id"])
            messages, following = self.page(rows, oldest_first=True)
            masks, calls = masks_of(messages), served_calls(messages)
        for message in messages:
            vars(message).update(served=masked_text(message.content, masks[message.id]), calls=calls[message.id])
        return Response({"results": MessageSerializer(messages, many=True).data, "next": following})

    @extend_schema(
        operation_id="add_messages",
        request=ConversationSerializer,
        responses={200: or_not_stored(JobSerializer), 202: JobSerializer},
    )
    def post(self, request: Request) -> Response:
        """Store messages, and learn from them in the background."""
        fields = self.body(ConversationSerializer)
        wait = fields.pop("wait")
        written: list[Job] = []  # stays empty for a repeated request

        def write() -> Receipt:
            job = add_messages(actor=self.actor, **fields)
            written.append(job)
            return Receipt(job.user_id, {"job_id": str(job.id)})

        job_id = UUID(self.once(write)["job_id"])
        if written and not wait:
            return Response(present_job(self.actor, written[0]), status=202)
        if wait:
            wait_until_settled(job_id, seconds=settings.MEMPLATFORM_WAIT_SECONDS)
        with tenant_scope(self.actor.tenant_id):
            job = get_job(self.actor, job_id)
            finished = wait and job.status == JobStatus.COMPLETED
            return Response(present_job(self.actor, job), status=200 if finished else 202)
