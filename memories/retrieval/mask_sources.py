"""The rows that masks are worked out from. Every search reads them, so the SQL is written out."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection

from memories.language.echoes import Fact
from memories.language.values import value_text
from memories.models import STANDING, Evidence, Fingerprint, Kind, MemoryRecord, Message, Relation, Status
from tenants.statements import columns_of, listed, select_rows, select_values

MOST_FACTS_CHECKED = 200

_MEMORIES, _SPANS = MemoryRecord._meta.db_table, Evidence._meta.db_table
_OWNED_OR_SHARED = "tenant_id = %(tenant)s AND (user_id = %(owner)s OR user_id IS NULL)"
_HOLDS = f"""{_OWNED_OR_SHARED} AND kind NOT IN {listed([Kind.SUMMARY, Kind.ITEM])} AND NOT merged
    AND status IN {listed([*STANDING, Status.SUPERSEDED])}
    AND (valid_to IS NULL OR valid_to > %(at)s) AND (expires_at IS NULL OR expires_at > %(at)s)"""
_SUPPORTING_SPANS = f"""{_SPANS}
    WHERE tenant_id = %(tenant)s AND message_id = ANY(%(messages)s) AND relation = '{Relation.SUPPORTS}'"""
# Why a record's words are masked, or null. A plan whose day has passed was still truly planned, and its message bears
# the date.
_REASON = f"""CASE WHEN status IN {listed([Status.DELETED, Status.REJECTED])} THEN 'removed'
    WHEN NOT merged AND least(valid_to, expires_at) <= %(at)s
        AND (kind <> '{Kind.EVENT}' OR status = '{Status.SUPERSEDED}') THEN 'outdated'
    WHEN status = '{Status.PENDING}' THEN 'pending' END"""
_DENIED_VALUE = f"""CASE WHEN negated AND NOT multi AND memory.user_id IS NOT NULL AND status = '{Status.SUPERSEDED}'
    AND valid_to = valid_from THEN value END"""


class Span(NamedTuple):
    memory_id: UUID
    message_id: UUID
    start: int
    end: int


class DoubtfulSpan(NamedTuple):
    memory_id: UUID
    message_id: UUID
    start: int
    end: int
    reason: str
    slot: str
    denied_value: Any
    """Of a denial that never took its slot's seat."""


class Holder(NamedTuple):
    """What masking needs of a record that holds. Whole records are slow to build."""

    id: UUID
    slot: str
    negated: bool
    fact: Fact


class Suspect(NamedTuple):
    """A statement that does not hold. A value that came and went many times is one suspect."""

    id: UUID
    """Of its latest record."""
    fact: Fact
    slot: str
    namespace_id: UUID
    shared: bool
    pending: bool
    first_stated: datetime
    last_changed: datetime
    related_ids: Collection[UUID | None]
    """Its records and their successors, as far as the messages at hand support them."""


def fact_of(record: MemoryRecord) -> Fact:
    return Fact(record.content, value_text(record.value), f"{record.entity} {record.key}")


def suspect_of(record: MemoryRecord) -> Suspect:
    return Suspect(
        id=record.id,
        fact=fact_of(record),
        slot=record.slot,
        namespace_id=record.namespace_id,
        shared=record.user_id is None,
        pending=record.status == Status.PENDING,
        first_stated=record.stated_at,
        last_changed=record.updated_at,
        related_ids=(record.id, record.superseded_by_id),
    )


def doubtful_spans(messages: Sequence[Message], *, at: datetime) -> list[DoubtfulSpan]:
    """The words in these messages that were corrected away, or whose record did not hold at that time."""
    rows = select_values(
        f"""SELECT * FROM (
            SELECT memory_id, message_id, start, "end",
                CASE WHEN relation = '{Relation.CORRECTED}' THEN 'removed' ELSE {_REASON} END AS reason,
                slot, {_DENIED_VALUE}
            FROM {_SPANS} span JOIN {_MEMORIES} memory ON memory.id = span.memory_id
            WHERE span.tenant_id = %(tenant)s AND message_id = ANY(%(messages)s) AND relation <> '{Relation.SUMMARISED}'
                AND NOT (relation = '{Relation.SUPPORTS}' AND status IN {listed(STANDING)} AND expires_at IS NULL)
        ) spans WHERE reason IS NOT NULL""",
        messages=[message.id for message in messages],
        at=at,
    )
    return [DoubtfulSpan(*row) for row in rows]


def supporting_spans(message_ids: Collection[UUID]) -> list[Span]:
    rows = select_values(
        f'SELECT memory_id, message_id, start, "end" FROM {_SUPPORTING_SPANS}', messages=list(message_ids)
    )
    return [Span(*row) for row in rows]


def stale_suspects(said: Mapping[UUID, str], *, owner_id: UUID, at: datetime) -> list[Suspect]:
    """What had ended or awaited review at that time, and may be in these lower-case texts, given by message.

    A value is looked for here, so there is no limit on how many are checked. Of the statements that have none,
    the latest are.
    """
    rows = select_values(
        f"""WITH supported AS (SELECT memory_id FROM {_SUPPORTING_SPANS}), suspect AS (
            SELECT max(id::text COLLATE "C") AS id, content, value, entity || ' ' || key AS subject, slot, namespace_id,
                user_id IS NULL AS shared, {_REASON} = 'pending' AS pending, min(stated_at), max(updated_at),
                array_agg(id) FILTER (WHERE id IN (TABLE supported))
                    || array_agg(superseded_by_id) FILTER (WHERE superseded_by_id IN (TABLE supported))
            FROM {_MEMORIES}
            WHERE {_OWNED_OR_SHARED} AND NOT merged AND NOT negated AND NOT summarises_session AND kind <> '{Kind.ITEM}'
                AND (status IN ('{Status.SUPERSEDED}', '{Status.PENDING}') OR expires_at <= %(at)s)
                AND {_REASON} <> 'removed'
                AND (value IS NULL OR strpos(%(said)s, split_part(lower(value #>> '{{}}'), ' ', 1)) > 0)
            GROUP BY 2, 3, 4, 5, 6, 7, 8
        )
        (SELECT * FROM suspect WHERE value IS NOT NULL AND NOT EXISTS (
            SELECT FROM {_MEMORIES} WHERE {_HOLDS} AND slot = suspect.slot AND value = suspect.value AND NOT negated
        )) UNION ALL (SELECT * FROM suspect WHERE value IS NULL ORDER BY id DESC LIMIT {MOST_FACTS_CHECKED})""",
        owner=owner_id,
        messages=list(said),
        # Each stale value is sought in this, so it has each word once, and only a value's first word is sought.
        said=_as_sql_lowers(" ".join({word for text in said.values() for word in text.split(" ")})),
        at=at,
    )
    return [
        Suspect._make([UUID(id), _fact(content, value, subject), *columns, related or ()])
        for id, content, value, subject, *columns, related in rows
    ]


def traceable_removals(owner_id: UUID, *, since: datetime) -> list[Fingerprint]:
    """The latest first."""
    return select_rows(
        Fingerprint,
        f"""SELECT {columns_of(Fingerprint)} FROM {Fingerprint._meta.db_table}
        WHERE {_OWNED_OR_SHARED} AND (value_length > 0 OR wording <> '{{}}') AND removed_at >= %(since)s
        ORDER BY id DESC""",
        owner=owner_id,
        since=since,
    )


def count_removals(owner_id: UUID | None) -> int:
    sql = f"SELECT count(*) FROM {Fingerprint._meta.db_table} WHERE {_OWNED_OR_SHARED}"
    return int(select_values(sql, owner=owner_id)[0][0])


def holders_of(*values: str, owner_id: UUID, at: datetime) -> list[Holder]:
    """The records that held at that time and speak of one of these values: for their sake it may be said."""
    rows = select_values(
        f"""SELECT id, slot, negated, content, value, entity || ' ' || key FROM {_MEMORIES}
        WHERE {_HOLDS} AND lower(content) LIKE ANY(%(patterns)s) LIMIT %(most)s""",
        owner=owner_id,
        most=MOST_FACTS_CHECKED * len(values),
        patterns=[f"%{connection.ops.prep_for_like_query(_as_sql_lowers(value.lower()))}%" for value in values],
        at=at,
    )
    return [Holder(id, slot, negated, _fact(*statement)) for id, slot, negated, *statement in rows]


def _as_sql_lowers(lowered: str) -> str:
    """İ is the one capital that Python lowers to two characters, and PostgreSQL to one."""
    return lowered.replace("i\u0307", "i")


def _fact(content: str, value: Any, subject: str) -> Fact:
    return Fact(content, value_text(value), subject)
