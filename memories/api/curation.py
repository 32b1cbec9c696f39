from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.fields import StrictSerializer, TextField
from memories.api.memories import MemoryView
from memories.api.presenting import MemorySerializer
from memories.services.curation import archive_memory, give_feedback, restore_memory
from memories.services.idempotency import Receipt


class FeedbackSerializer(StrictSerializer):
    verdict = serializers.ChoiceField(["helpful", "wrong"])
    comment = TextField(default="", allow_blank=True, max_length=2000, help_text="Shown to the reviewer.")


class MemoryFeedback(MemoryView):
    @extend_schema(operation_id="give_feedback", request=FeedbackSerializer, responses=MemorySerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Say how a memory served. `helpful` raises its confidence; `wrong` halves it and sends it to review."""
        body = self.body(FeedbackSerializer)

        def write() -> Receipt:
            helpful = body["verdict"] == "helpful"
            record = give_feedback(actor=self.actor, memory_id=id, helpful=helpful, comment=body["comment"])
            return Receipt(record.user_id, {})

        self.once(write)
        return self.reply_with(id)


class MemoryArchive(MemoryView):
    @extend_schema(operation_id="archive_memory", request=None, responses=MemorySerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Take a memory out of search, reversibly."""
        self.body(StrictSerializer)
        self.once(lambda: Receipt(archive_memory(actor=self.actor, memory_id=id).user_id, {}))
        return self.reply_with(id)


class MemoryRestore(MemoryView):
    @extend_schema(operation_id="restore_memory", request=None, responses=MemorySerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Bring an archived memory back."""
        self.body(StrictSerializer)
        self.once(lambda: Receipt(restore_memory(actor=self.actor, memory_id=id).user_id, {}))
        return self.reply_with(id)
