"""The words that memories rest on. A quote is part of a message, so other facts' old words are masked in it too."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from memories.models import STANDING, Evidence, Fingerprint, MemoryRecord, Message, Relation, Status
from memories.retrieval.masking import Mask, masked_text, masks_of
from memories.retrieval.records import session_name_sql
from tenants.actors import Actor
from tenants.statements import limits_of, select_values, visible_sql

_MEMORIES, _SPANS = MemoryRecord._meta.db_table, Evidence._meta.db_table
_OWNED_OR_SHARED = "tenant_id = %(tenant)s AND (user_id = message.user_id OR user_id IS NULL)"
# Few quotes can have a mask, and the rest are spared the work of finding out.
_MAY_BE_MASKED = f"""message.held OR EXISTS (
        SELECT FROM {_SPANS} other WHERE other.message_id = span.message_id AND other.memory_id <> span.memory_id
            AND other.start < span."end" AND other."end" > span.start AND other.relation <> '{Relation.SUMMARISED}'
    ) OR EXISTS (
        SELECT FROM {_MEMORIES} WHERE {_OWNED_OR_SHARED} AND id <> span.memory_id
            AND (status IN ('{Status.SUPERSEDED}', '{Status.PENDING}') OR expires_at <= %(at)s)
            AND strpos(lower(quote), lower(value #>> '{{}}')) > 0
    ) OR EXISTS (
        SELECT FROM {Fingerprint._meta.db_table} WHERE {_OWNED_OR_SHARED} AND value_length > 0
            AND removed_at BETWEEN message.created_at AND message.received_at
    )"""


@dataclass(frozen=True)
class Quote:
    message_id: UUID
    external_id: str | None
    session_id: str
    start: int
    end: int
    quote: str


def evidence_of(memory_ids: Iterable[UUID], *, actor: Actor, as_of: datetime | None = None) -> dict[UUID, list[Quote]]:
    """What supports each record, oldest first. Words that were deleted or corrected away support nothing."""
    rows = select_values(
        f"""SELECT span.memory_id, memory.status, message.id, message.external_id, {session_name_sql("message")},
            span.start, span."end", quote, {_MAY_BE_MASKED}
        FROM {_SPANS} span JOIN {Message._meta.db_table} message ON message.id = span.message_id,
            LATERAL (SELECT status FROM {_MEMORIES} WHERE id = span.memory_id LIMIT 1) memory,
            substr(message.content, span.start + 1, span."end" - span.start) quote
        WHERE span.memory_id = ANY(%(ids)s) AND {visible_sql("message")}
            AND span.relation IN ('{Relation.SUPPORTS}', '{Relation.SUMMARISED}')
            AND memory.status <> '{Status.DELETED}'
        ORDER BY message.created_at, span.id""",
        ids=list(memory_ids),
        at=as_of or timezone.now(),
        **limits_of(actor),
    )
    masked = _with_masks({row[2] for row in rows if row[-1]}, as_of)
    quotes: dict[UUID, list[Quote]] = defaultdict(list)
    for memory_id, status, message_id, external_id, session_id, start, end, text, _ in rows:
        content, masks = masked.get(message_id, ("", []))
        masks = [mask for mask in masks if mask.memory_id != memory_id and _applies(mask, status, as_of)]
        if masks and start < end:
            text = masked_text(content, masks, start, end).text
        quotes[memory_id].append(Quote(message_id, external_id or None, session_id, start, end, text))
    return quotes


def _applies(mask: Mask, status: str, as_of: datetime | None) -> bool:
    """History shows what no longer holds on purpose, and a reviewer must see what is held."""
    if as_of is not None or status in STANDING:
        return True
    return mask.reason == "removed" or (mask.reason == "held" and status != Status.PENDING)


def _with_masks(message_ids: Collection[UUID], as_of: datetime | None) -> dict[UUID, tuple[str, list[Mask]]]:
    by_owner: dict[UUID, list[Message]] = defaultdict(list)
    for message in Message.objects.filter(id__in=message_ids) if message_ids else ():
        by_owner[message.user_id].append(message)
    found: dict[UUID, tuple[str, list[Mask]]] = {}
    for messages in by_owner.values():
        masks = masks_of(messages, as_of=as_of)
        found |= {message.id: (message.content, masks[message.id]) for message in messages}
    return found
