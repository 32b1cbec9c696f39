"""Checks what is stored, and what is sent to review."""

import json
from collections.abc import Iterator

from evaluation.conversations import Conversation
from evaluation.measuring.checks import FACT, MEMORY, WRITE, Check
from evaluation.measuring.loading import Written
from evaluation.metrics import Stored, fact_scores, flag_scores, memory_scores
from memories.models import Conflict, ConflictType, MemoryRecord, Status
from memories.retrieval.quotes import evidence_of
from tenants.actors import Actor
from tenants.scope import tenant_scope


def check_extraction(actor: Actor, conversation: Conversation) -> Iterator[Check]:
    """Call it before the writes, whose memories were not extracted."""
    if conversation.facts is None:
        return
    user, stored = conversation.user, _extracted(actor, conversation.user)
    said = {turn.id: turn.text for turn in conversation.messages}
    for memory, scores in zip(stored, memory_scores(stored, conversation.facts), strict=True):
        # Two runs extract different memories, so they are paired by the user alone.
        sources = [said[id] for id in sorted(memory.evidence)]
        yield Check(kind=MEMORY, user=user, label="", subject=memory.content, scores=scores, found=sources)
    for fact in conversation.facts:
        yield Check(
            kind=FACT,
            user=user,
            label=json.dumps([fact.value, sorted(fact.evidence)]),
            subject=fact.value,
            scores=fact_scores(fact, stored),
            expected=[said[id] for id in sorted(fact.evidence)],
            found=[memory.content for memory in stored if memory.evidence & fact.evidence],
        )


def check_review(actor: Actor, conversation: Conversation, written: Written) -> Iterator[Check]:
    with tenant_scope(actor.tenant_id):
        items = Conflict.objects.filter(type=ConflictType.DEPENDANT, resolved_at=None)
        flagged = set(items.filter(memory__in=written.memory_ids.values()).values_list("memory", flat=True))
    for write in conversation.writes:
        for metric, planted, raised in (
            ("consistency", write.conflict, write.id in written.disputed),
            ("revocability", write.flagged, written.memory_ids[write.id] in flagged),
        ):
            if planted is not None:
                scores, label = flag_scores(metric, planted=planted, raised=raised), f"{metric} {write.id}"
                yield Check(kind=WRITE, user=conversation.user, label=label, subject=write.content, scores=scores)


def _extracted(actor: Actor, user: str) -> list[Stored]:
    with tenant_scope(actor.tenant_id):
        rows = MemoryRecord.objects.filter(user__external_id=user, summarises_session=False)
        records = list(rows.exclude(status=Status.DELETED).order_by("id"))
        quotes = evidence_of([record.id for record in records], actor=actor)
    return [
        Stored(
            content=record.content,
            value="" if record.value is None else str(record.value),
            evidence=frozenset(quote.external_id for quote in quotes[record.id] if quote.external_id),
            negated=record.negated,
            active=record.status == Status.ACTIVE,
        )
        for record in records
    ]
