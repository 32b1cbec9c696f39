"""The routes about one memory: `get`, `update`, `delete` and `history`."""

from collections.abc import Iterator
from datetime import datetime
from uuid import UUID, uuid5

from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from integrations.mem0.base import LastDayField, Mem0View, OptionsSerializer
from integrations.mem0.presenting import owner_of, present
from memories.api.fields import JsonObjectField, TextField
from memories.api.memories import LONGEST_CONTENT
from memories.models import MemoryRecord, Status
from memories.retrieval.activity import trace_read
from memories.retrieval.history import history_of
from memories.retrieval.records import get_memory, visible_memories
from memories.services.correction import correct_memory
from memories.services.removal import delete_memory
from tenants.errors import Invalid, NotFound
from tenants.rights import Scope
from tenants.scope import tenant_scope

CORRECTED = {"text": "content", "metadata": "metadata", "expiration_date": "expires_at"}
UNACCEPTED = (Status.PENDING, Status.REJECTED)


class UpdateSerializer(OptionsSerializer):
    text = TextField(required=False, max_length=LONGEST_CONTENT)
    metadata = JsonObjectField(required=False)
    expiration_date = LastDayField(required=False, allow_null=True)


class MemoryDetail(Mem0View):
    def get(self, request: Request, id: str) -> Response:
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            record = get_memory(self.actor, _parsed(id))
            _require_accepted(record)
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
        """Oldest first. The values that a memory replaced come before its own revisions."""
        self.actor.require(Scope.READ)
        with tenant_scope(self.actor.tenant_id):
            history = history_of(self.actor, _parsed(id))
            memory = history.memory
            _require_accepted(memory)
            earlier = visible_memories(self.actor).filter(id__in=history.predecessor_ids, merged=False)
            accepted = earlier.exclude(status__in=(Status.DELETED, *UNACCEPTED))
            replaced = accepted.order_by("stated_at").prefetch_related("revisions")
            versions = [version for record in (*replaced, memory) for version in _versions(record)]
            common = {"memory_id": memory.id, "user_id": owner_of(memory)}
        entries = []
        previous = None
        for number, (event, text, at) in enumerate(versions):
            entries.append(
                {
                    "id": uuid5(memory.id, str(number)),
                    **common,
                    "event": event if number else "ADD",
                    "old_memory": previous,
                    "new_memory": text,
                    "created_at": at,
                    "updated_at": at,
                }
            )
            previous = text
        return Response(entries)


def _require_accepted(record: MemoryRecord) -> None:
    """mem0 has no event for a proposal or a rejection, so its text would pass for something that was added."""
    lapsed_unused = record.status == Status.EXPIRED and record.valid_to == record.valid_from
    if record.status in UNACCEPTED or lapsed_unused:
        raise NotFound(f"This memory is {record.status}.")


def _versions(record: MemoryRecord) -> Iterator[tuple[str, str | None, datetime]]:
    """Each thing that the record has said, and since when. A deleted one has no text left."""
    since = record.stated_at
    for revision in sorted(record.revisions.all(), key=lambda revision: revision.number):
        yield "UPDATE", revision.fields["content"], since
        since = revision.replaced_at
    yield "UPDATE", record.content or None, since
    if record.status == Status.DELETED:
        yield "DELETE", None, record.updated_at


def _parsed(memory_id: str) -> UUID:
    try:
        return UUID(memory_id)
    except ValueError:
        raise NotFound("There is no such memory.") from None
