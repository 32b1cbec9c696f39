"""Keeps search entries in step with memories and messages. The model is never called inside a transaction."""

import logging
import threading
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any, TypeVar
from uuid import UUID

from django.db import transaction

from memories.embedding import get_embedder
from memories.models import AWAITS_VECTOR, MemoryRecord, Message, SearchEntry
from memories.providers.embedder import Embedder, EmbedderUnavailable
from memories.providers.remote import InputRefused
from memories.services.entries import (
    Draft,
    Embedding,
    draft_memories,
    draft_messages,
    place_of,
    start_epoch,
    store_entries,
)
from tenants.errors import OwnerGone
from tenants.scope import tenant_scope
from tenants.services.owners import lock_owner
from tenants.statements import columns_of, select_rows, select_values

logger = logging.getLogger(__name__)

TEXTS_PER_CALL = 128
SWEEP_ENTRIES = 512
# Of one message, in its job. The sweep embeds the rest, on threads that live writes do not need.
PASSAGES_AT_ONCE = 200

Source = TypeVar("Source", MemoryRecord, Message)

_ALL_BUT_VECTOR = ", ".join(f'"{field.column}"' for field in SearchEntry._meta.fields if field.name != "vector")


@dataclass
class Indexed:
    embedded: int = 0
    failure: str = ""
    """Why some entries were left to keywords."""
    model_down: bool = False
    put_off: bool = False

    @property
    def warnings(self) -> list[str]:
        warning = f"Until they are embedded, messages are found by keywords only. {self.failure}"
        later = "The end of a long message is found by keywords only, until it is embedded in the background."
        return [warning] * bool(self.failure) + [later] * self.put_off


@dataclass(frozen=True)
class Passages:
    """What some messages' entries ought to be, and what they were when read."""

    tenant_id: UUID
    owner_id: UUID | None
    messages: list[Message]
    drafts: list[Draft]
    stored: list[SearchEntry]


@dataclass
class _Awaiting(threading.local):
    """Memories written by this thread that lack a vector. One transaction's are embedded together."""

    by_owner: dict[tuple[UUID, UUID | None], set[UUID]] = field(default_factory=dict)


_awaiting = _Awaiting()


def index_memories(records: Sequence[MemoryRecord]) -> None:
    """Call under the one owner's lock, once the records and their evidence are saved. Vectors follow on commit."""
    if not records:
        return
    tenant_id, owner_id = records[0].tenant_id, records[0].user_id
    stored = _stored("memory_id", [record.id for record in records])
    if entries := store_entries(owner_id=owner_id, drafts=draft_memories(records), stored=stored, embeddings={}):
        _awaiting.by_owner.setdefault((tenant_id, owner_id), set()).update(e.memory_id for e in entries if e.memory_id)
        transaction.on_commit(_embed_awaiting)


def _embed_awaiting() -> None:
    while _awaiting.by_owner:
        (tenant_id, owner_id), memory_ids = _awaiting.by_owner.popitem()
        try:
            with suppress(OwnerGone):
                refresh_memories(tenant_id=tenant_id, owner_id=owner_id, memory_ids=memory_ids)
        except Exception as error:  # The write is committed, and the sweep makes up for this.
            logger.warning("Memories were stored without vectors (%s).", type(error).__name__)


def embed_missing(*, tenant_id: UUID) -> int:
    """Embed a batch of the entries that were stored while the model was down, and say how many."""
    with tenant_scope(tenant_id):
        # In random order, so that texts which the model keeps refusing cannot hold up the rest.
        owed = SearchEntry.objects.filter(AWAITS_VECTOR, user__erased_at=None).order_by("?")
        rows: list[Any] = list(owed.values_list("user", "memory", "message")[:SWEEP_ENTRIES])
    memories: dict[UUID | None, set[UUID]] = defaultdict(set)
    messages: dict[UUID | None, set[UUID]] = defaultdict(set)
    for owner_id, memory_id, message_id in rows:
        (memories if memory_id else messages)[owner_id].add(memory_id or message_id)
    embedded = 0
    for owner_id in memories.keys() | messages.keys():
        with suppress(OwnerGone):
            done = (
                refresh_memories(tenant_id=tenant_id, owner_id=owner_id, memory_ids=memories[owner_id]),
                refresh_messages(tenant_id=tenant_id, owner_id=owner_id, message_ids=messages[owner_id]),
            )
            embedded += sum(part.embedded for part in done)
            if any(part.model_down for part in done):
                break
    return embedded


def forget_entries(*, owner_id: UUID | None) -> None:
    """Call under the owner's lock after deleting rows outright. Their entries went with them; this tells the caches."""
    start_epoch(owner_id)


def refresh_memories(
    *, tenant_id: UUID, owner_id: UUID | None, memory_ids: Collection[UUID], dimensions: int | None = None
) -> Indexed:
    """Rebuild these memories' entries, and embed those that lack a vector of the model in use (and of `dimensions`)."""
    if not memory_ids:
        return Indexed()

    def read() -> tuple[list[Draft], list[SearchEntry]]:
        records = _owned(MemoryRecord, owner_id, memory_ids)
        return draft_memories(records), _stored("memory_id", [record.id for record in records])

    with tenant_scope(tenant_id):
        drafts, stored = read()
    embeddings, indexed = _embed(drafts, stored, dimensions)
    with tenant_scope(tenant_id):
        lock_owner(owner_id)
        # Read again: a memory may have been corrected or deleted while the model ran.
        drafts, stored = read()
        store_entries(owner_id=owner_id, drafts=drafts, stored=stored, embeddings=embeddings)
    return indexed


def refresh_messages(
    *, tenant_id: UUID, owner_id: UUID | None, message_ids: Collection[UUID | str], dimensions: int | None = None
) -> Indexed:
    """As `refresh_memories`, for messages."""
    if not message_ids:
        return Indexed()
    return index_passages(draft_passages(tenant_id=tenant_id, owner_id=owner_id, message_ids=message_ids), dimensions)


def draft_passages(*, tenant_id: UUID, owner_id: UUID | None, message_ids: Collection[UUID | str]) -> Passages:
    with tenant_scope(tenant_id):
        messages = _owned(Message, owner_id, [UUID(str(message_id)) for message_id in message_ids])
        stored = _stored("message_id", [message.id for message in messages])
    return Passages(tenant_id, owner_id, messages, draft_messages(messages), stored)


def index_passages(passages: Passages, dimensions: int | None = None, *, in_full: bool = True) -> Indexed:
    """Call outside any transaction; it is safe to repeat. Raises OwnerGone."""
    now = passages.drafts if in_full else _leading(passages.drafts)
    embeddings, indexed = _embed(now, passages.stored, dimensions)
    indexed.put_off = len(now) < len(passages.drafts)
    with tenant_scope(passages.tenant_id):
        lock_owner(passages.owner_id)
        remaining = still_stored(passages.messages)
        drafts = [draft for draft in passages.drafts if draft.entry.message_id in remaining]
        stored = _stored("message_id", remaining)
        store_entries(owner_id=passages.owner_id, drafts=drafts, stored=stored, embeddings=embeddings)
    return indexed


def _leading(drafts: Sequence[Draft]) -> list[Draft]:
    by_message = groupby(drafts, key=lambda draft: draft.entry.message_id)
    return [draft for _, own in by_message for draft in islice(own, PASSAGES_AT_ONCE)]


def still_stored(messages: Sequence[Message]) -> set[UUID]:
    sql = f"SELECT id FROM {Message._meta.db_table} WHERE tenant_id = %(tenant)s AND id = ANY(%(ids)s)"
    return {message_id for (message_id,) in select_values(sql, ids=[message.id for message in messages])}


def _owned(model: type[Source], owner_id: UUID | None, ids: Collection[UUID]) -> list[Source]:
    sql = f"SELECT {columns_of(model)} FROM {model._meta.db_table} WHERE tenant_id = %(tenant)s AND id = ANY(%(ids)s)"
    return [row for row in select_rows(model, sql, ids=list(ids)) if row.user_id == owner_id]


def _stored(column: str, ids: Collection[UUID]) -> list[SearchEntry]:
    sql = f"""SELECT {_ALL_BUT_VECTOR}, vector_dims(vector) AS dimensions FROM {SearchEntry._meta.db_table}
        WHERE tenant_id = %(tenant)s AND {column} = ANY(%(ids)s)"""
    return select_rows(SearchEntry, sql, ids=list(ids))


def _embed(
    drafts: Sequence[Draft], stored: Sequence[SearchEntry], dimensions: int | None
) -> tuple[dict[str, Embedding], Indexed]:
    embeddings: dict[str, Embedding] = {}
    indexed = Indexed()
    try:
        embedder = get_embedder()
        current = {
            (place_of(entry), entry.digest)
            for entry in stored
            if entry.model == embedder.model_id and dimensions in (None, entry.dimensions)  # type: ignore[attr-defined]
        }
        owed = [d.text for d in drafts if d.text and (place_of(d.entry), d.entry.digest) not in current]
        texts = sorted(set(owed), key=len)
        for start in range(0, len(texts), TEXTS_PER_CALL):
            embeddings |= _embed_accepted(embedder, texts[start : start + TEXTS_PER_CALL])
        if len(embeddings) < len(texts):
            indexed.failure = f"The embedding endpoint refused {len(texts) - len(embeddings)} of {len(texts)} texts."
    except EmbedderUnavailable as error:
        indexed.failure, indexed.model_down = str(error), True
    indexed.embedded = sum(draft.text in embeddings for draft in drafts)
    return embeddings, indexed


def _embed_accepted(embedder: Embedder, texts: Sequence[str]) -> dict[str, Embedding]:
    """One text that the endpoint refuses must not cost the others their vectors."""
    try:
        vectors = embedder.embed_passages(texts)
    except InputRefused:
        if len(texts) == 1:
            return {}
        middle = len(texts) // 2
        return _embed_accepted(embedder, texts[:middle]) | _embed_accepted(embedder, texts[middle:])
    return {text: Embedding(embedder.model_id, vector) for text, vector in zip(texts, vectors, strict=True)}
