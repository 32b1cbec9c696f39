"""Withholds stored summary text, in the transaction that ends a fact or drops a message.

Extracts need none of this, as they are masked when read. What is blanked here is written again in the background.
"""

import logging
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple
from uuid import UUID

from celery import current_app
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from memories.language.echoes import Fact
from memories.language.terms import as_written, terms
from memories.models import (
    EXPIRABLE,
    STANDING,
    Evidence,
    Kind,
    MemoryRecord,
    Message,
    SearchEntry,
    Session,
    Status,
    SummaryLine,
)
from memories.retrieval.mask_sources import MOST_FACTS_CHECKED, fact_of
from memories.services.trace_scrubbing import scrub_prompts
from tenants.scope import current_tenant_id
from tenants.services.owners import exclude_personal_changes

logger = logging.getLogger(__name__)

SUMMARISE_TASK = "memories.summarise_session"
# The rest wait for the sweep, so that one change cannot crowd live writes out of the queue.
MOST_WOKEN = 5
WORDS_LOOKED_FOR = 3


class Ending(NamedTuple):
    """What a record said, and when summaries must stop saying it: at once, unless there is a time."""

    record: MemoryRecord
    fact: Fact
    at: datetime | None = None
    removed: bool = False


def endings_of(record: MemoryRecord, action: str) -> list[Ending]:
    if record.summarises_session or record.merged or record.kind == Kind.ITEM:
        return []
    # Acceptance ends nothing, but lifts a mask that summaries show.
    if record.status not in STANDING or action == "accepted":
        return [Ending(record, fact_of(record), removed=record.status == Status.DELETED)]
    return (
        [Ending(record, fact_of(record), record.expires_at)] if record.expires_at and record.kind != Kind.EVENT else []
    )


def summary_memories() -> QuerySet[MemoryRecord]:
    return MemoryRecord.objects.filter(summarises_session=True).exclude(status__in=[Status.DELETED, Status.REJECTED])


def withhold_facts(*, owner_id: UUID | None, endings: Sequence[Ending]) -> None:
    """Shared knowledge, which has no owner, may have been repeated in anybody's session."""
    if not endings:
        return
    # An open session with only extracts holds no summary text.
    published = Q(closed_at__isnull=False) | Exists(summary_memories().filter(session=OuterRef("id")))
    # An erased person's are out of every read, and the purge is deleting them under no lock.
    whose = Q(user=owner_id) if owner_id else Q(user__erased_at=None)
    sessions = Session.objects.filter(whose, Q(narrated__gt=0) | (Q(summarised__gt=0) & published))
    if not sessions.exists():
        return
    for record, fact, at, removed in endings:
        outlives = ~Q(expires_at__lte=at) if at else Q()
        lines = SummaryLine.objects.filter(outlives, session__in=sessions).exclude(text="")
        memories = summary_memories().filter(outlives, session__in=sessions).exclude(content="")
        said_in = Evidence.objects.filter(memory=record).values("message")
        affected = list(memories.filter(spans__message__in=said_in).values_list("session", flat=True))
        suspects = memories.filter(_may_say(fact, "content")).values_list("session", "content")
        affected += [session_id for session_id, content in suspects if _says(fact, content)]
        stale: list[SummaryLine] = []
        if lines.exists():
            # An LLM paraphrases, so its lines are judged by the messages that it read as well.
            read = Message.objects.filter(session__in=lines.values("session"))
            sources = [m for m in read.filter(_may_say(fact, "content")) if _says(fact, m.content)]
            stale = _covering(lines, [*sources, *read.filter(id__in=said_in)])
            stale += [line for line in lines.filter(_may_say(fact, "text")) if _says(fact, line.text)]
        if owner_id is None and (stale or affected):
            exclude_personal_changes()
        withhold_memories([*affected, *withhold_lines(stale)], removed=removed)


def withhold_messages(messages: Sequence[Message]) -> None:
    """Call before deleting them."""
    lines = SummaryLine.objects.filter(session__in={message.session_id for message in messages}, message=None)
    quoting = summary_memories().filter(spans__message__in=messages).values_list("session", flat=True)
    withhold_memories([*withhold_lines(_covering(lines, messages)), *quoting], removed=True)


def withhold_lines(lines: Sequence[SummaryLine]) -> list[UUID]:
    """Blank them, with all else that was written about the same messages. Returns their sessions."""
    stretches = {(line.session_id, line.first) for line in lines}
    for session_id, first in stretches:
        SummaryLine.objects.filter(session=session_id, first=first, message=None).update(text="", expires_at=None)
    return [session_id for session_id, _ in stretches]


def withhold_memories(session_ids: Collection[UUID], *, removed: bool = False) -> None:
    """Words that were `removed`, not just outdated, also leave the traces of the prompts that held these memories."""
    if not session_ids:
        return
    memories = summary_memories().filter(session__in=session_ids)
    for record in memories if removed else ():
        scrub_prompts(owner_id=record.user_id, memory_id=record.id)
    Evidence.objects.filter(memory__in=memories).delete()
    SearchEntry.objects.filter(memory__in=memories).update(analysis=b"", digest=None, vector=None, model="")
    memories.update(content="", expires_at=None, valid_to=None)
    memories.exclude(status=Status.ARCHIVED).update(status=Status.PENDING)
    owe_summaries(session_ids)


def owe_summaries(session_ids: Collection[UUID]) -> None:
    Session.objects.filter(id__in=session_ids).update(summary_due=True)
    for session_id in list(set(session_ids))[:MOST_WOKEN]:
        transaction.on_commit(partial(_wake, current_tenant_id(), session_id))


def first_expiry(*, owner_id: UUID, messages: Sequence[Message], text: str) -> datetime | None:
    """Until when `text`, made from these messages, may be served: expiry holds at read time, with no write to tell."""
    expiring = MemoryRecord.objects.filter(
        Q(user=owner_id) | Q(user=None), status__in=EXPIRABLE, expires_at__gt=timezone.now(), summarises_session=False
    ).exclude(kind__in=[Kind.EVENT, Kind.ITEM])
    soonest = list(expiring.order_by("expires_at")[:MOST_FACTS_CHECKED])
    said = set(Evidence.objects.filter(message__in=messages, memory__in=soonest).values_list("memory", flat=True))
    for record in soonest:
        if record.id in said or _says(fact_of(record), text):
            return record.expires_at
    return soonest[-1].expires_at if len(soonest) == MOST_FACTS_CHECKED else None


def _wake(tenant_id: UUID, session_id: UUID) -> None:
    try:
        current_app.send_task(SUMMARISE_TASK, args=[str(tenant_id), str(session_id)], ignore_result=True)
    except Exception as error:  # The write is committed, and no failure of the broker may undo its acknowledgement.
        logger.warning("A summary waits for the sweep: the broker failed with %s.", type(error).__name__)


def _says(fact: Fact, text: str) -> bool:
    return bool(fact.echoes(text, needs_cue=False))


def _may_say(fact: Fact, field: str) -> Q:
    stems = [as_written(word) for word in sorted(terms(fact.content), key=len)[-WORDS_LOOKED_FOR:]]
    found = Q(pk__in=[])
    for word in [fact.value] if fact.value else stems:
        found |= Q(**{f"{field}__icontains": word})
    return found


def _covering(lines: QuerySet[SummaryLine], messages: Iterable[Message]) -> list[SummaryLine]:
    places = {(message.session_id, message.position) for message in messages}
    return [
        line
        for line in lines.filter(session__in={session_id for session_id, _ in places})
        if any((line.session_id, position) in places for position in range(line.first, line.last + 1))
    ]
