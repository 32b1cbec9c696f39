"""The routes about one memory: `get`, `update`, `delete` and `history`."""

from uuid import UUID

from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from integrations.mem0.base import LastDayField, Mem0View, OptionsSerializer
from integrations.mem0.history import events_of, require_accepted
from integrations.mem0.presenting import owner_of, present
from memories.api.fields import JsonObjectField, TextField
from memories.api.memories import LONGEST_CONTENT
from memories.models import Status
from memories.retrieval.activity import trace_read
from memories.retrieval.records import get_memory
from memories.services.correction import correct_memory
from memories.services.removal import delete_memory
from tenants.errors import Invalid, NotFound
from tenants.rights import Scope
from tenants.scope import tenant_scope

CORRECTED = {"text": "content", "metadata": "metadata", "expiration_date": "expires_at"}


class UpdateSerializer(OptionsSerializer):
    text = TextField(required=False, max_length=LONGEST_CONTENT)
    metadata = JsonObjectField(required=False)
    expiration_date = LastDayField(required=False, allow_null=True)


class MemoryDetail(Mem0View):
    def get(self, request: Request, id: str) -> Response:
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            record = get_memory(self.actor, _parsed(id))
            require_accepted(record)
            # mem0's shape has no status, so a value that does not hold would pass for one that does.
            if (status := record.status_at(timezone.now())) != Status.ACTIVE:
                raise NotFound(f"This memory is {status}. Its history remains.")
            trace_read(self.actor, record.user_id, [record])
            return Response(present(record, owner_of(record)))

    def put(self, request: Request, id: str) -> Response:
        fields = {CORRECTED[name]: value for name, value in self.body(UpdateSerializer).items()}
        if not fields:
            raise Invalid(f"Give at least one of: {', '.join(CORRECTED)}.")
        record = correct_memory(actor=self.actor, memory_id=_parsed(id), fields=fields)
        if not self.actor.can(Scope.READ):
            return Response({"id": record.id})
        with tenant_scope(self.actor.tenant_id):
            return Response(present(record, owner_of(record)) | {"text": record.content})

    def delete(self, request: Request, id: str) -> Response:
        delete_memory(actor=self.actor, memory_id=_parsed(id))
        return Response({"message": "The memory was deleted."})


class MemoryHistory(Mem0View):
    def get(self, request: Request, id: str) -> Response:
        return Response(events_of(actor=self.actor, memory_id=_parsed(id)))


def _parsed(memory_id: str) -> UUID:
    try:
        return UUID(memory_id)
    except ValueError:
        raise NotFound("There is no such memory.") from None
