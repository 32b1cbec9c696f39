"""Stores the extracts of a session. Each message is read once, and only the weightiest lines are kept."""

from collections.abc import Sequence
from uuid import UUID

from memories.llm import get_chat_model
from memories.models import Session, SummaryLine
from memories.retrieval.summaries import extract_lines
from memories.services.summaries.cascade import owe_summaries

MOST_LINES = 40
MESSAGES_PER_STEP = 1000
# Fewer new messages than this are left to be extracted when the summary is read.
STRETCH = 20


def keep_up(*, message_ids: Sequence[UUID]) -> None:
    """Call under the owner's lock, once a job has dealt with these messages of one session. It calls no model."""
    session = Session.objects.filter(messages__in=message_ids[:1]).first()
    if session is None:
        return
    if session.next_position - session.summarised >= STRETCH:
        store_extracts(session)
    if session.summary_due or (session.next_position - session.narrated >= STRETCH and get_chat_model()):
        owe_summaries([session.id])


def store_extracts(session: Session) -> None:
    end = min(session.next_position, session.summarised + MESSAGES_PER_STEP)
    if end == session.summarised:
        return
    messages = session.messages.filter(position__gte=session.summarised, position__lt=end).order_by("position")
    stored = list(SummaryLine.objects.filter(session=session, message__isnull=False))
    keep_weightiest(stored, extract_lines(list(messages)))
    session.summarised = end
    session.save(update_fields=["summarised"])


def keep_weightiest(stored: Sequence[SummaryLine], new: Sequence[SummaryLine]) -> None:
    """Among equals, the later stays."""
    ranked = sorted([*stored, *new], key=lambda line: (-line.weight, -line.first))
    kept = {line.id for line in ranked[:MOST_LINES]}
    SummaryLine.objects.filter(id__in=[line.id for line in stored if line.id not in kept]).delete()
    SummaryLine.objects.bulk_create([line for line in new if line.id in kept])
