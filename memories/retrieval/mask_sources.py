"""The rows that masks are worked out from. Every search reads them, so the SQL is written out."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from memories.models import STANDING, Evidence, Fingerprint, Kind, MemoryRecord, Message, Relation, Status
from tenants.statements import select_rows, select_values

MOST_FACTS_CHECKED = 200

_MEMORIES, _SPANS = MemoryRecord._meta.db_table, Evidence._meta.db_table
_OWNED_OR_SHARED = "tenant_id = %(tenant)s AND (user_id = %(owner)s OR user_id IS NULL)"


class Span(NamedTuple):
    memory_id: UUID
    message_id: UUID
    start: int
    end: int
    relation: str


class Holder(NamedTuple):
    """What masking needs of a record that holds. A common value has many, and whole records are slow to build."""

    id: UUID
    slot: str
    negated: bool
    content: str
    entity: str
    key: str
    value: Any


def doubtful_spans(messages: Sequence[Message]) -> list[tuple[Span, MemoryRecord]]:
    """Every span in these messages, but for the evidence of what stands and never expires."""
    records: list[Any] = select_rows(
        MemoryRecord,
        f"""SELECT memory.*, span.message_id, span.start, span."end", span.relation
        FROM {_SPANS} span JOIN {_MEMORIES} memory ON memory.id = span.memory_id
        WHERE span.tenant_id = %(tenant)s AND span.message_id = ANY(%(messages)s)
        AND span.relation <> '{Relation.SUMMARISED}' AND NOT (
            span.relation = '{Relation.SUPPORTS}' AND memory.status = ANY(%(standing)s) AND memory.expires_at IS NULL
        )""",
        messages=[message.id for message in messages],
        standing=list(STANDING),
    )
    return [(Span(row.id, row.message_id, row.start, row.end, row.relation), row) for row in records]


def supporting_spans(messages: Sequence[Message], memory_ids: Sequence[UUID | None]) -> list[Span]:
    rows = select_values(
        f"""SELECT memory_id, message_id, start, "end", relation FROM {_SPANS}
        WHERE tenant_id = %(tenant)s AND message_id = ANY(%(messages)s) AND memory_id = ANY(%(memories)s)
            AND relation = '{Relation.SUPPORTS}'""",
        messages=[message.id for message in messages],
        memories=list(memory_ids),
    )
    return [Span(*row) for row in rows]


def stale_suspects(messages: Sequence[Message], at: datetime) -> list[MemoryRecord]:
    """The latest records that may not hold at that time, and whose value, if they have one, is in these messages."""
    return select_rows(
        MemoryRecord,
        f"""SELECT * FROM {_MEMORIES}
        WHERE {_OWNED_OR_SHARED} AND NOT merged AND NOT negated AND NOT summarises_session
            AND (status IN ('{Status.SUPERSEDED}', '{Status.PENDING}') OR expires_at <= %(at)s)
            AND status NOT IN ('{Status.DELETED}', '{Status.REJECTED}')
            AND (value IS NULL OR strpos(%(said)s, lower(value #>> '{{}}')) > 0)
        ORDER BY id DESC LIMIT {MOST_FACTS_CHECKED}""",
        owner=messages[0].user_id,
        said="\n".join(message.content for message in messages).lower(),
        at=at,
    )


def removed_values(owner_id: UUID) -> list[Fingerprint]:
    """The latest first."""
    return select_rows(
        Fingerprint,
        f"""SELECT * FROM {Fingerprint._meta.db_table} WHERE {_OWNED_OR_SHARED} AND value_length > 0
        ORDER BY id DESC LIMIT {MOST_FACTS_CHECKED}""",
        owner=owner_id,
    )


def holders_of(*values: str, owner_id: UUID, at: datetime) -> list[Holder]:
    """The records that held at that time and speak of one of these values: for their sake it may be said."""
    rows = select_values(
        f"""SELECT id, slot, negated, content, entity, key, coalesce(value::text, 'null') FROM {_MEMORIES}
        WHERE {_OWNED_OR_SHARED} AND status = ANY(%(held)s) AND kind <> '{Kind.SUMMARY}' AND NOT merged
            AND (valid_to IS NULL OR valid_to > %(at)s) AND (expires_at IS NULL OR expires_at > %(at)s)
            AND EXISTS (SELECT FROM unnest(%(values)s::text[]) said WHERE strpos(upper(content), upper(said)) > 0)
        LIMIT {MOST_FACTS_CHECKED}""",
        owner=owner_id,
        held=[*STANDING, Status.SUPERSEDED],
        values=list(values),
        at=at,
    )
    return [Holder._make([*columns, json.loads(stored)]) for *columns, stored in rows]
