"""Has the LLM summarise a session a stretch at a time, from masked text. Where it fails, the extracts stand."""

import logging
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from memories.language.extracts import Turn, is_summarised
from memories.language.llm.summarising import Said, Written, how_many_fit, write_lines
from memories.models import Job, JobStatus, Message, Session, SummaryLine
from memories.providers.chat import ChatModel, ChatUnavailable
from memories.retrieval.masking import masked_text, masks_of
from memories.services.screening import screen_text
from memories.services.summaries.cascade import first_expiry
from memories.services.summaries.extracting import STRETCH, keep_weightiest
from tenants.scope import tenant_scope
from tenants.services.owners import lock_with_shared

logger = logging.getLogger(__name__)

# Of a long import only the end is worth the tokens, since few lines are kept.
LONGEST_BACKLOG = 10 * STRETCH


class Stretch(NamedTuple):
    first: int
    last: int


def settled_position(session: Session) -> int:
    """Below it all messages have been learned from, so their masks are known."""
    pending = Job.objects.filter(user=session.user_id, status=JobStatus.PENDING)
    firsts = [first for first in pending.values_list("payload__message_ids__0", flat=True) if first]
    return min(session.messages.filter(id__in=firsts).values_list("position", flat=True), default=session.next_position)


def withheld_lines(session: Session) -> QuerySet[SummaryLine]:
    return SummaryLine.objects.filter(session=session, message=None, text="")


def next_stretch(session: Session) -> Stretch | None:
    if withheld := withheld_lines(session).order_by("first").first():
        return Stretch(withheld.first, withheld.last)
    settled = settled_position(session)
    first = max(session.narrated, settled - LONGEST_BACKLOG)
    if settled - first >= (1 if session.closed_at else STRETCH):
        return Stretch(first, min(first + STRETCH, settled) - 1)
    return None


def narrate(*, tenant_id: UUID, session_id: UUID, model: ChatModel) -> bool:
    """One stretch, if one is owed. Call it outside any transaction."""
    sessions = Session.objects.filter(id=session_id)
    with tenant_scope(tenant_id):
        session = sessions.first()
        if session is None or (owed := next_stretch(session)) is None:
            return False
        stretch, turns = owed, _read(session, owed)
    if (fitting := how_many_fit(list(turns.values()), budget=model.config.prompt_tokens)) < len(turns):
        turns = dict(list(turns.items())[:fitting])
        stretch = Stretch(owed.first, list(turns)[-1].position)
    try:
        written = write_lines(model, list(turns.values())) if turns else []
    except ChatUnavailable as error:
        logger.warning("Part of session %s was summarised without the LLM. %s", session_id, error)
        written = []
    with tenant_scope(tenant_id):
        lock_with_shared(session.user_id)  # No fact can then end between masking a text and storing it.
        session = sessions.first()
        # A fact may have ended while the model ran. The stretch is then still owed.
        if session and _is_owed(session, stretch) and _read(session, stretch) == turns:
            _store(session, stretch, turns, written)
    return True


def _is_owed(session: Session, stretch: Stretch) -> bool:
    return stretch.first >= session.narrated or withheld_lines(session).filter(first=stretch.first).exists()


def _read(session: Session, stretch: Stretch) -> dict[Message, Said]:
    messages = list(session.messages.filter(position__range=stretch).order_by("position"))
    masks = masks_of(messages)
    turns = {}
    for message in messages:
        shown = masked_text(message.content, masks[message.id])
        if shown.text and not shown.empty and is_summarised(Turn(message.role, message.content)):
            turns[message] = Said(message.role, message.name, shown.text)
    return turns


def _store(session: Session, stretch: Stretch, turns: dict[Message, Said], written: list[Written]) -> None:
    withheld_lines(session).filter(first=stretch.first).delete()
    text = "\n".join([*(turn.text for turn in turns.values()), *(line.text for line in written)])
    expires_at = first_expiry(owner_id=session.user_id, messages=list(turns), text=text)
    lines = [
        SummaryLine(
            user_id=session.user_id,
            session=session,
            first=stretch.first,
            last=stretch.last,
            said_at=max(message.created_at for message in turns),
            text=screened,
            weight=line.weight,
            expires_at=expires_at,
        )
        for line in written
        if (screened := screen_text(line.text))
    ]
    keep_weightiest(list(SummaryLine.objects.filter(session=session, message=None)), lines)
    session.narrated = max(session.narrated, stretch.last + 1)
    session.save(update_fields=["narrated"])
