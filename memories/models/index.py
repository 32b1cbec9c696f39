"""What search keeps of memories and messages. It holds no text, and `memplatform reindex` can rebuild all of it."""

from uuid import UUID

from django.db import models
from pgvector.django import HalfVectorField

from memories.models.conversation import Message
from memories.models.record import MemoryRecord
from tenants.models import Namespace, OwnedRow, new_id

AWAITS_VECTOR = models.Q(model="", digest__isnull=False)


def index_key(row_id: UUID) -> int:
    """The random half of an id, as the signed 64-bit number by which an in-memory index knows the row."""
    return int.from_bytes(row_id.bytes[8:], signed=True)


class IndexState(OwnedRow):
    """Tells a process, in one read, whether its copy of an owner's entries is current."""

    version = models.BigIntegerField(default=0)  # rises with each change, under the owner's lock
    epoch = models.UUIDField(default=new_id)  # changes when entries vanish without a tombstone

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "tenant"], nulls_distinct=False, name="one_index_per_owner")
        ]


class SearchEntry(OwnedRow):
    """A memory, or one passage of a message. It copies what ranking needs, so that an index loads without a join.

    With no digest and no analysis it is the tombstone of a deleted or rejected memory.
    """

    namespace = models.ForeignKey(Namespace, models.CASCADE, related_name="+", db_index=False)
    memory = models.ForeignKey(MemoryRecord, models.CASCADE, null=True, related_name="entries", db_index=False)
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="entries", db_index=False)
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(default=0)
    version = models.BigIntegerField()

    analysis = models.BinaryField(default=b"")
    digest = models.BigIntegerField(null=True)  # of the text to embed: while it stays the same, so does the vector
    vector = HalfVectorField(null=True)
    model = models.TextField(blank=True)

    voice = models.CharField(max_length=16)  # a passage's role, or a memory's source
    said_at = models.DateTimeField()
    utc_offset_minutes = models.SmallIntegerField(default=0)
    session_key = models.BigIntegerField(null=True)  # a passage's session, or the one that a memory is confined to
    position = models.PositiveIntegerField(default=0)

    evidence_key = models.BigIntegerField(null=True)  # the message that a memory came from
    status = models.CharField(max_length=16, blank=True)
    confidence = models.FloatField(null=True)
    importance = models.FloatField(null=True)
    valid_from = models.DateTimeField(null=True)
    valid_to = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "search entries"
        indexes = [
            models.Index(fields=["user", "tenant", "version"], name="entry_by_version"),
            models.Index(fields=["tenant"], condition=AWAITS_VECTOR, name="entries_awaiting_vector"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["memory", "tenant"], name="one_entry_per_memory"),
            models.UniqueConstraint(fields=["message", "start", "tenant"], name="one_entry_per_passage"),
        ]
