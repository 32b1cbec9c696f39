"""Makes the search entries of memories and messages, and stores them."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from memories.language.echoes import blank_recalled
from memories.language.passages import split_passages
from memories.language.tool_output import is_tool_error
from memories.models import (
    Evidence,
    IndexState,
    Kind,
    MemoryRecord,
    MemoryScope,
    Message,
    Relation,
    Role,
    SearchEntry,
    Status,
    index_key,
)
from memories.providers.embedder import Vectors
from memories.ranking import analyse, passage_to_embed
from tenants.models import new_id
from tenants.rows import insert_rows, overwriting
from tenants.statements import listed, select_values

NO_SUCH_SESSION = 1
# No search or context names this session, so only the store finds its items.
STORE_SESSION = 2

_EMBEDDING = ["vector", "model"]
_DESCRIPTION = [
    field.attname
    for field in SearchEntry._meta.fields
    if field.name not in ("id", "tenant", "user", "memory", "message", "start", "version", *_EMBEDDING)
]
# The latest first, so that the earliest is kept.
_ORIGINS = f"""SELECT span.memory_id, message.id, message.name FROM {Evidence._meta.db_table} span
    JOIN {Message._meta.db_table} message ON message.id = span.message_id
    WHERE span.tenant_id = %(tenant)s AND span.memory_id = ANY(%(ids)s)
    AND span.relation IN {listed([Relation.SUPPORTS])} ORDER BY message.created_at DESC, span.id DESC"""
_NEXT_VERSION = f"""INSERT INTO {IndexState._meta.db_table} AS state (id, tenant_id, user_id, version, epoch)
    VALUES (%(id)s, %(tenant)s, %(owner)s, 1, %(epoch)s)
    ON CONFLICT (user_id, tenant_id) DO UPDATE SET version = state.version + 1 RETURNING version"""


@dataclass(frozen=True)
class Draft:
    """An entry as it ought to be, less its vector, and the text that the vector is made from."""

    entry: SearchEntry
    text: str


@dataclass(frozen=True)
class Embedding:
    model: str
    vector: Vectors


def draft_memories(records: Sequence[MemoryRecord]) -> list[Draft]:
    origins = {memory: origin for memory, *origin in select_values(_ORIGINS, ids=[record.id for record in records])}
    return [_draft_memory(record, *origins.get(record.id, ())) for record in {r.id: r for r in records}.values()]


def _draft_memory(record: MemoryRecord, message_id: UUID | None = None, speaker: str = "") -> Draft:
    entry = SearchEntry(
        tenant_id=record.tenant_id,
        user_id=record.user_id,
        namespace_id=record.namespace_id,
        memory_id=record.id,
        voice=record.kind if record.summarises_session else record.source,
        said_at=record.stated_at,
        evidence_key=index_key(message_id) if message_id else None,
        status=record.status,
        confidence=record.confidence,
        importance=record.importance,
        valid_from=record.valid_from,
        valid_to=record.valid_to,
        expires_at=record.expires_at,
    )
    if record.kind == Kind.ITEM:
        entry.session_key, entry.expires_at = STORE_SESSION, None
        text = record.metadata["search_text"] if record.status == Status.ACTIVE else ""
        return _analysed(entry, text, "") if text else Draft(entry, "")
    if record.scope == MemoryScope.SESSION:
        entry.session_key = index_key(record.session_id) if record.session_id else NO_SUCH_SESSION
    if record.status in (Status.DELETED, Status.REJECTED):
        return Draft(entry, "")
    return _analysed(entry, record.content, speaker)


def draft_messages(messages: Sequence[Message]) -> list[Draft]:
    return [draft for message in messages if _is_searchable(message) for draft in _draft_passages(message)]


def _is_searchable(message: Message) -> bool:
    if message.role == Role.TOOL:
        return not is_tool_error(message.content)
    return message.role not in (Role.SYSTEM, Role.DEVELOPER)


def _draft_passages(message: Message) -> Iterator[Draft]:
    content = blank_recalled(message.content)
    for start, end in split_passages(content):
        if text := content[start:end].strip():
            entry = SearchEntry(
                tenant_id=message.tenant_id,
                user_id=message.user_id,
                namespace_id=message.namespace_id,
                message_id=message.id,
                start=start,
                end=end,
                voice=message.role,
                said_at=message.created_at,
                utc_offset_minutes=message.utc_offset_minutes,
                session_key=index_key(message.session_id),
                position=message.position,
            )
            yield _analysed(entry, text, message.name)


def _analysed(entry: SearchEntry, text: str, speaker: str) -> Draft:
    to_embed = passage_to_embed(text, speaker=speaker)
    entry.analysis = analyse(text, speaker=speaker)
    entry.digest = int.from_bytes(hashlib.blake2b(to_embed.encode(), digest_size=8).digest(), signed=True)
    return Draft(entry, to_embed)


def store_entries(
    *,
    owner_id: UUID | None,
    drafts: Sequence[Draft],
    stored: Sequence[SearchEntry],
    embeddings: Mapping[str, Embedding],
) -> list[SearchEntry]:
    """Turn `stored` into `drafts`, under the owner's lock, and return the entries that still await a vector."""
    unmatched = {place_of(entry): entry for entry in stored}
    rewritten, described, awaiting = [], [], []
    for draft in drafts:
        entry, old = draft.entry, unmatched.pop(place_of(draft.entry), None)
        if old:
            entry.id = old.id
        if embedding := embeddings.get(draft.text):
            entry.vector, entry.model = embedding.vector, embedding.model
            rewritten.append(entry)
        elif old and old.digest == entry.digest:
            entry.model = old.model
            if any(getattr(old, name) != getattr(entry, name) for name in _DESCRIPTION):
                described.append(entry)
        else:
            rewritten.append(entry)
        if draft.text and not entry.model:
            awaiting.append(entry)
    if unmatched:
        SearchEntry.objects.filter(id__in=[entry.id for entry in unmatched.values()]).delete()
        start_epoch(owner_id)
    if rewritten or described:
        version = _next_version(owner_id)
        _upsert(rewritten, version, [*_DESCRIPTION, *_EMBEDDING])
        _upsert(described, version, _DESCRIPTION)
    return awaiting


def place_of(entry: SearchEntry) -> tuple[UUID | None, int]:
    return entry.memory_id or entry.message_id, entry.start


def start_epoch(owner_id: UUID | None) -> None:
    IndexState.objects.filter(user=owner_id).update(epoch=new_id())


def _upsert(entries: list[SearchEntry], version: int, fields: list[str]) -> None:
    for entry in entries:
        entry.version = version
    insert_rows(entries, overwriting(SearchEntry, [*fields, "version"]))


def _next_version(owner_id: UUID | None) -> int:
    return int(select_values(_NEXT_VERSION, id=new_id(), owner=owner_id, epoch=new_id())[0][0])
