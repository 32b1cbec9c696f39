"""Deleting and rejecting, in a way that sticks."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import F, Q
from django.utils import timezone

from memories.digests import digest
from memories.language.echoes import is_distinctive
from memories.language.terms import as_written, terms
from memories.models import (
    STANDING,
    Conflict,
    Fingerprint,
    Kind,
    MemoryRecord,
    Message,
    Relation,
    Role,
    Session,
    Status,
)
from memories.retrieval.attribution import unclaimed_echoes
from memories.retrieval.mask_sources import fact_of, suspect_of
from memories.retrieval.removed_echoes import wording_digests
from memories.services.changes import Changes, changing_memory
from memories.services.queue import close_conflicts, flag_dependants
from memories.services.reconciliation import MessageSpan, link_spans
from memories.services.slots import fingerprint_of
from memories.services.summaries.cascade import Ending
from memories.services.trace_scrubbing import scrub_prompts
from tenants.actors import Actor


def delete_memory(*, actor: Actor, memory_id: UUID) -> None:
    with changing_memory(actor, memory_id, or_item=True) as (changes, record):
        actor.require_write(shared=record.user_id is None, source=record.source)
        delete(changes, record)


def delete(changes: Changes, record: MemoryRecord, *, asked_at: datetime | None = None) -> None:
    """Blank all that the record says. Times, digests and offsets stay, so it is not learned or served again.

    Where a message asked for it, what the user said after `asked_at` is said anew.
    """
    for duplicate in record.predecessors.filter(merged=True).exclude(status=Status.DELETED):
        delete(changes, duplicate, asked_at=asked_at)
    if record.summarises_session:
        _unsummarise(record)
    elif record.kind != Kind.ITEM:  # An item was never said, and may be put again.
        leave_fingerprint(changes, record, Relation.MENTIONS, asked_at=asked_at)
    record.revisions.all().delete()
    Conflict.objects.filter(memory=record).update(comment="")
    Conflict.objects.filter(existing=record, user=record.user_id).update(comment="")
    blank(record)
    _withdraw(changes, record, Status.DELETED)


def blank(record: MemoryRecord) -> None:
    record.content = record.entity = record.key = ""
    record.value, record.tags, record.metadata = None, [], {}


def _unsummarise(summary: MemoryRecord) -> None:
    """Its messages are still served, but no later summary memory draws on them."""
    Session.objects.filter(memories=summary).update(summary_from=F("next_position"))
    summary.spans.all().delete()
    scrub_prompts(owner_id=summary.user_id, memory_id=summary.id)


def reject(changes: Changes, record: MemoryRecord) -> None:
    leave_fingerprint(changes, record, Relation.MENTIONS)
    _withdraw(changes, record, Status.REJECTED)


def _withdraw(changes: Changes, record: MemoryRecord, status: str) -> None:
    never_held = record.status in (Status.PENDING, Status.REJECTED)
    record.valid_to = record.valid_from if never_held else record.valid_to or max(record.valid_from, changes.now)
    record.status = status
    changes.save(record, status)
    close_conflicts(changes, record)
    flag_dependants(changes, record, f"parent_{status}")


def leave_fingerprint(
    changes: Changes, record: MemoryRecord, relation: str, *, asked_at: datetime | None = None
) -> None:
    """While the text is still at hand: note how to know the statement again, and where messages repeat it."""
    changes.endings.append(Ending(record, fact_of(record), removed=True))
    draft_fingerprint(record, min(changes.now, max(asked_at or changes.now, record.last_confirmed_at))).save(
        force_insert=True
    )
    if record.user_id:
        link_spans(record, echoes_of(record, asked_at), relation)
    spoken_in = list(record.spans.values_list("message", flat=True))
    scrub_prompts(owner_id=record.user_id, message_ids=spoken_in, memory_id=record.id)


def draft_fingerprint(record: MemoryRecord, removed_at: datetime) -> Fingerprint:
    fact = fact_of(record)
    # The value of a rejected denial is the fact that stands.
    traceable = is_distinctive(fact.value) and not record.negated
    return Fingerprint(
        user_id=record.user_id,
        memory=record,
        digest=fingerprint_of(record),
        value_digest=digest(fact.value.lower()) if traceable else "",
        value_length=len(fact.value) if traceable else 0,
        wording={} if traceable or record.user_id else wording_digests(fact),
        removed_at=removed_at,
    )


def remember_erased(messages: Sequence[Message], *, memory_id: UUID) -> None:
    """With its row gone, a message that a client sends again would count as said anew."""
    Fingerprint.objects.bulk_create(
        Fingerprint(user_id=each.user_id, memory_id=memory_id, digest=message_digest(each.session_id, each.external_id))
        for each in messages
        if each.external_id
    )


def message_digest(session_id: UUID, external_id: str) -> str:
    return digest("message", session_id, external_id)


def echoes_of(record: MemoryRecord, asked_at: datetime | None = None) -> list[MessageSpan]:
    if record.kind == Kind.ITEM:
        return []
    suspect, now = suspect_of(record), timezone.now()
    if record.status in STANDING:
        suspect = suspect._replace(last_changed=now)  # It was believed until this moment.
    # A context draws on every namespace, so the assistant repeats a fact outside its own.
    messages = Message.objects.filter(Q(namespace=record.namespace_id) | Q(role=Role.ASSISTANT), user=record.user_id)
    if asked_at:
        messages = messages.exclude(role=Role.USER, created_at__gt=asked_at)
    longest = max(terms(record.content), key=len, default="")
    likely = list(messages.filter(content__icontains=suspect.fact.value or as_written(longest)))
    found = unclaimed_echoes([suspect], likely, removed=record.status != Status.PENDING, at=now)
    return [MessageSpan(echo.message_id, echo.start, echo.end) for echo in found]
