"""Turn what an extractor proposes into an unsaved record, for reconciliation to settle."""

from memories.language.extraction import Candidate
from memories.language.keys import KEYS
from memories.language.values import is_safety_key, normal_key
from memories.models import MemoryRecord, Message, Session
from memories.rules.belief import STARTING_CONFIDENCE
from memories.services.screening import screen_reviewable, screen_statement
from memories.services.slots import is_many_valued
from tenants.actors import Actor
from tenants.rights import Source

LIST_SUFFIX = "_list"


def propose(actor: Actor, candidate: Candidate, message: Message, session: Session) -> MemoryRecord:
    source = Source.INFERRED if candidate.inferred else actor.capped(Source.USER)
    record = MemoryRecord(
        user_id=session.user_id,
        namespace=session.namespace,
        session=session,
        agent_id=session.agent_id,
        run_id=message.run_id,
        metadata=message.metadata,
        content=screen_statement(candidate.content, candidate.key, candidate.value)[0],
        kind=candidate.kind,
        source=source,
        confidence=min(candidate.confidence, 1 if source == Source.USER else STARTING_CONFIDENCE[source]),
        importance=candidate.importance,
        stated_at=min(message.created_at, message.received_at),
        expires_at=candidate.expires_at,
    )
    if candidate.valid_from:
        record.valid_from = min(candidate.valid_from, record.stated_at)
    adopt_slot(record, candidate)
    return record


def adopt_slot(record: MemoryRecord, candidate: Candidate) -> None:
    record.entity = record.entity or screen_reviewable(candidate.entity)
    record.key = screen_reviewable(candidate.key)
    record.value = screen_statement(candidate.content, candidate.key, candidate.value or None)[1]
    record.negated, record.hedged = candidate.negated, candidate.hedged
    known = KEYS.get(normal_key(record.key))
    record.safety = candidate.safety or is_safety_key(record.key) or bool(known and known.safety)
    if not record.key:
        return
    record.multi = is_many_valued(record.namespace, record.key, if_new=known.multi if known else candidate.multi)
    if candidate.multi and not record.multi:
        # The namespace holds this key single-valued, and one allergy must never replace another.
        record.key += LIST_SUFFIX
        record.multi = is_many_valued(record.namespace, record.key, if_new=True)
