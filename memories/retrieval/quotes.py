"""The words that memories rest on. A quote is part of a message, so other facts' old words are masked in it too."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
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
_COLUMNS = f"""span.memory_id, memory.status, message.id AS message_id, message.external_id,
    {session_name_sql("message")}, span.start, span."end\""""
_SUPPORT = f"""{_SPANS} span JOIN {Message._meta.db_table} message ON message.id = span.message_id,
        LATERAL (SELECT status FROM {_MEMORIES} WHERE id = span.memory_id LIMIT 1) memory
    WHERE span.memory_id = ANY(%(ids)s) AND {visible_sql("message")}
        AND span.relation IN ('{Relation.SUPPORTS}', '{Relation.SUMMARISED}') AND memory.status <> '{Status.DELETED}'"""
_PLACES = f"SELECT {_COLUMNS}, '', false FROM {_SUPPORT} ORDER BY message.created_at, span.id"
# Few quotes can have a mask. The last column spares the rest the work of finding out.
_QUOTES = f"""WITH support AS (
        SELECT {_COLUMNS}, substr(message.content, span.start + 1, span."end" - span.start) AS quote,
            span.id, message.user_id, message.held, message.created_at, message.received_at,
            row_number() OVER in_order AS place, count(*) OVER (PARTITION BY span.memory_id) AS places
        FROM {_SUPPORT} WINDOW in_order AS (PARTITION BY span.memory_id ORDER BY message.created_at, span.id)
    ), stale AS MATERIALIZED (
        SELECT DISTINCT lower(value #>> '{{}}') AS value FROM {_MEMORIES}
        WHERE tenant_id = %(tenant)s AND (user_id = ANY(ARRAY(SELECT DISTINCT user_id FROM support)) OR user_id IS NULL)
            AND (status IN ('{Status.SUPERSEDED}', '{Status.PENDING}') OR expires_at <= %(at)s)
            AND strpos((SELECT lower(string_agg(quote, ' ')) FROM support), lower(value #>> '{{}}')) > 0
    )
    SELECT memory_id, status, message_id, external_id, session_name, start, "end", quote, held OR EXISTS (
        SELECT FROM {_SPANS} other WHERE other.message_id = support.message_id AND other.memory_id <> support.memory_id
            AND other.start < support."end" AND other."end" > support.start AND relation <> '{Relation.SUMMARISED}'
    ) OR EXISTS (SELECT FROM stale WHERE strpos(lower(quote), value) > 0) OR EXISTS (
        SELECT FROM {Fingerprint._meta.db_table}
        WHERE tenant_id = %(tenant)s AND (user_id = support.user_id OR user_id IS NULL) AND value_length > 0
            AND removed_at BETWEEN support.created_at AND support.received_at
    )
    FROM support WHERE %(most)s::int IS NULL OR place = 1 OR place > places - %(most)s + 1 ORDER BY created_at, id"""


@dataclass(frozen=True)
class Quote:
    message_id: UUID
    external_id: str | None
    session_id: str
    start: int
    end: int
    quote: str


class Support:
    """What supports some records, oldest first. Words that were deleted or corrected away support nothing.

    With `most`, it is each record's first evidence and its latest. Unless `quoted`, it is all of it, with no words.
    """

    def __init__(
        self,
        memory_ids: Collection[UUID],
        *,
        actor: Actor,
        as_of: datetime | None = None,
        most: int | None = None,
        quoted: bool = True,
    ) -> None:
        values = {"ids": list(memory_ids), "at": as_of or timezone.now(), "most": most, **limits_of(actor)}
        self._as_of = as_of
        self._rows = select_values(_QUOTES if quoted else _PLACES, **values) if memory_ids else []
        self.may_be_masked: list[tuple[UUID, int, int]] = [(row[2], row[5], row[6]) for row in self._rows if row[-1]]

    def quotes(self, messages: Iterable[Message], masks: Mapping[UUID, list[Mask]]) -> dict[UUID, list[Quote]]:
        """It takes the messages of the stretches that `may_be_masked`, and their masks."""
        contents = {message.id: message.content for message in messages}
        quotes: dict[UUID, list[Quote]] = defaultdict(list)
        for memory_id, status, message_id, external_id, session_id, start, end, text, flagged in self._rows:
            hidden = [m for m in masks.get(message_id, ()) if m.memory_id != memory_id and self._applies(m, status)]
            if flagged and message_id not in contents:
                continue  # It was deleted a moment ago.
            if hidden and flagged and text:
                text = masked_text(contents[message_id], hidden, start, end).text
            quotes[memory_id].append(Quote(message_id, external_id or None, session_id, start, end, text))
        return quotes

    def _applies(self, mask: Mask, status: str) -> bool:
        """History shows what no longer holds on purpose, and a reviewer must see what is held."""
        if self._as_of is not None or status in STANDING:
            return True
        return mask.reason == "removed" or (mask.reason == "held" and status != Status.PENDING)


def evidence_of(memory_ids: Iterable[UUID], *, actor: Actor, quoted: bool = True) -> dict[UUID, list[Quote]]:
    support = Support(list(memory_ids), actor=actor, quoted=quoted)
    doubtful = support.may_be_masked
    messages = list(Message.objects.filter(id__in=[message_id for message_id, *_ in doubtful])) if doubtful else []
    return support.quotes(messages, masks_of(messages, served=doubtful))
