"""What belongs in every prompt, whatever is asked: the profile, standing instructions and open doubts."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from memories.language.keys import KEYS
from memories.models import Conflict, Evidence, Kind, MemoryRecord, MemoryScope, Message, Session, Status
from memories.retrieval.records import DISPUTES, review_flags_sql
from tenants.actors import Actor
from tenants.statements import columns_of, limits_of, listed, select_rows, visible_sql

MOST_STANDING = 60
MOST_DOUBTS = 3
PROFILE_KEYS = [name for name, key in KEYS.items() if key.profile]

_MEMORIES = MemoryRecord._meta.db_table
_IN_FORCE = f"""SELECT {columns_of(MemoryRecord, "memory")}, {review_flags_sql("memory")} FROM {_MEMORIES} memory
    WHERE {visible_sql("memory")} AND (user_id = %(user)s OR user_id IS NULL) AND kind <> '{Kind.ITEM}'
        AND status = '{Status.ACTIVE}' AND (expires_at IS NULL OR expires_at > %(now)s)
        AND (scope = '{MemoryScope.USER}' OR session_id = %(session)s)
        AND (%(named)s::uuid[] IS NULL OR namespace_id = ANY(%(named)s))"""
_SAID_BY_ITS_SUBJECT = f"""SELECT true FROM {Evidence._meta.db_table} span WHERE memory_id = memory.id
    AND (SELECT name FROM {Message._meta.db_table} WHERE id = span.message_id) = memory.entity LIMIT 1"""
_PROFILE = f"""{_IN_FORCE} AND (kind = '{Kind.INSTRUCTION}' OR pinned OR (
        (key IN {listed(PROFILE_KEYS)} OR safety) AND user_id IS NOT NULL AND NOT negated
        AND (entity IN ('', 'user') OR ({_SAID_BY_ITS_SUBJECT}))
    )) ORDER BY safety DESC, importance DESC, id DESC LIMIT {MOST_STANDING}"""
_DOUBTED = f"""{_IN_FORCE} AND id = ANY(ARRAY(
        SELECT CASE WHEN type IN {listed(DISPUTES)} THEN existing_id ELSE memory_id END
        FROM {Conflict._meta.db_table} item WHERE user_id = %(user)s AND resolved_at IS NULL
            AND (SELECT expires_at <= %(now)s FROM {_MEMORIES} WHERE id = item.memory_id) IS NOT TRUE
        ORDER BY id DESC LIMIT {MOST_STANDING}
    )) ORDER BY disputed DESC, importance DESC LIMIT {MOST_DOUBTS}"""


def standing_memories(
    actor: Actor, user_id: UUID | None, session: Session | None, namespace_ids: Collection[UUID] | None, now: datetime
) -> list[MemoryRecord]:
    """With `disputed` and `needs_review`."""
    named = None if namespace_ids is None else list(namespace_ids)
    values = {"user": user_id, "session": session and session.id, "named": named, "now": now, **limits_of(actor)}
    profile = select_rows(MemoryRecord, _PROFILE, **values)
    doubted = select_rows(MemoryRecord, _DOUBTED, **values) if user_id else []
    return [*profile, *(record for record in doubted if record not in profile)]
