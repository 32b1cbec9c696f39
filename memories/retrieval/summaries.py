"""A session's summary as it may be served. It calls no model, and its cost does not grow with the session."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from memories.language.extracts import Turn, pick_extracts
from memories.models import Message, Session, SummaryLine
from memories.retrieval.masking import masked_text, masks_of
from tenants.statements import columns_of, select_rows

LONGEST_GAP = 100

_LINES = f"""SELECT {columns_of(SummaryLine)} FROM {SummaryLine._meta.db_table}
    WHERE tenant_id = %(tenant)s AND session_id = %(session)s AND last < %(before)s ORDER BY first, start, id"""
_MESSAGES = f"""SELECT {columns_of(Message)} FROM {Message._meta.db_table}
    WHERE tenant_id = %(tenant)s AND id = ANY(%(ids)s)"""


@dataclass(frozen=True, kw_only=True)
class Line:
    text: str
    """Masked."""
    said_at: datetime
    weight: float
    """The higher is kept first when room is short."""
    first: int
    last: int
    """The positions of the messages that it stands for."""
    role: str = ""
    name: str = ""
    message_id: UUID | None = None
    """An LLM's line has no role, name, message or offsets."""
    start: int = 0
    end: int = 0
    masked: bool = False


@dataclass(frozen=True)
class Summary:
    lines: list[Line]
    unsummarised: int
    """How many of the messages it could not take into account."""


def summary_of(session: Session, *, before: int) -> Summary:
    """Of the messages whose position is below `before`. What the stored lines do not reach yet is extracted now."""
    before = min(before, session.next_position)
    stored = select_rows(SummaryLine, _LINES, session=session.id, before=before)
    now = timezone.now()
    written = [line for line in stored if line.text and not (line.expires_at and line.expires_at <= now)]
    extracts = [line for line in stored if line.message_id and line.first < session.summarised]

    gap_start = max(session.summarised, before - LONGEST_GAP)
    gap = list(session.messages.filter(position__gte=gap_start, position__lt=before)) if gap_start < before else []
    extracts += extract_lines(sorted(gap, key=lambda message: message.position))

    covered = {(line.first, line.last) for line in written}
    extracts = [line for line in extracts if not any(first <= line.first <= last for first, last in covered)]
    lines = [_line(line, text=line.text) for line in written] + _read_extracts(extracts, gap)
    return Summary(sorted(lines, key=lambda line: line.first), gap_start - session.summarised)


def extract_lines(messages: Sequence[Message]) -> list[SummaryLine]:
    """Unsaved lines for consecutive messages."""
    lines = []
    for extract in pick_extracts([Turn(message.role, message.content) for message in messages]):
        message = messages[extract.turn]
        lines.append(
            SummaryLine(
                user_id=message.user_id,
                session_id=message.session_id,
                message_id=message.id,
                first=message.position,
                last=message.position,
                said_at=message.created_at,
                start=extract.start,
                end=extract.end,
                weight=extract.weight,
            )
        )
    return lines


def _read_extracts(extracts: Sequence[SummaryLine], at_hand: Sequence[Message]) -> list[Line]:
    wanted = {line.message_id for line in extracts}
    messages: dict[UUID | None, Message] = {message.id: message for message in at_hand if message.id in wanted}
    if missing := list(wanted - messages.keys()):
        messages |= {message.id: message for message in select_rows(Message, _MESSAGES, ids=missing)}
    served = [(line.message_id, line.start, line.end) for line in extracts if line.message_id]
    masks = masks_of(list(messages.values()), served=served)
    lines: dict[tuple[str, str, str], Line] = {}
    for extract in extracts:
        if message := messages.get(extract.message_id):
            shown = masked_text(message.content, masks[message.id], extract.start, extract.end)
            if not shown.empty:
                lines[message.role, message.name, shown.text] = _line(
                    extract, text=shown.text, role=message.role, name=message.name, masked=shown.masked
                )
    return list(lines.values())


def _line(stored: SummaryLine, *, text: str, role: str = "", name: str = "", masked: bool = False) -> Line:
    return Line(
        text=text,
        role=role,
        name=name,
        masked=masked,
        said_at=stored.said_at,
        weight=stored.weight,
        first=stored.first,
        last=stored.last,
        message_id=stored.message_id,
        start=stored.start,
        end=stored.end,
    )
