"""Messages as an operator reads them: the evidence highlighted, and the words of deleted memories masked."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from memories.admin.diffs import Mark, Piece
from memories.models import Evidence, MemoryRecord, Message, Relation, Session, Status
from tenants.actors import Actor

CONTEXT_CHARACTERS = 200
Spans = dict[UUID, list[tuple[int, int]]]


@dataclass(frozen=True)
class Turn:
    message: Message
    pieces: list[Piece]

    @property
    def tool_calls(self) -> list[str]:
        return [json.dumps(call, ensure_ascii=False) for call in self.message.tool_calls]


@dataclass(frozen=True)
class Excerpt:
    session: Session
    turns: list[Turn]
    anchor: Message  # the first one quoted
    corrected: bool  # the memory no longer says what the quote does


def turns_of(messages: Sequence[Message], quoted: Spans | None = None) -> list[Turn]:
    deleted = Evidence.objects.filter(message__in=messages, memory__status=Status.DELETED)
    masked = _by_message(deleted.exclude(relation=Relation.SUMMARISED))
    return [Turn(m, _pieces(m.content, (quoted or {}).get(m.id, []), masked[m.id])) for m in messages]


def excerpts_of(actor: Actor, record: MemoryRecord, *, quotes: int, around: int) -> list[Excerpt]:
    """The latest quotes behind a record, each with the turns around it."""
    if record.status == Status.DELETED:
        return []
    spans = record.spans.filter(relation__in=[Relation.SUPPORTS, Relation.CORRECTED])
    spans = spans.filter(message__in=actor.visible(Message.objects.all())).select_related("message")
    latest = list(spans.order_by("-message__created_at")[:quotes])
    if not latest:
        return []
    near = [
        Q(session=said.session_id, position__range=(said.position - around, said.position + around))
        for said in (span.message for span in latest)
    ]
    messages = Message.objects.filter(Q(*near, _connector=Q.OR)).select_related("session")
    quoted = _by_message(latest)
    turns = [_clipped(turn) for turn in turns_of(list(messages.order_by("-session", "position")), quoted)]
    mended = {span.message.session_id for span in latest if span.relation == Relation.CORRECTED}
    by_session = [(session, list(own)) for session, own in groupby(turns, key=lambda turn: turn.message.session)]
    return [
        Excerpt(session, own, next(turn.message for turn in own if turn.message.id in quoted), session.id in mended)
        for session, own in by_session
    ]


def _by_message(spans: Iterable[Evidence]) -> Spans:
    found: Spans = defaultdict(list)
    for span in spans:
        found[span.message_id].append((span.start, span.end))
    return found


def _pieces(text: str, quoted: Sequence[tuple[int, int]], masked: Sequence[tuple[int, int]]) -> list[Piece]:
    def mark_at(offset: int) -> Mark:
        if any(start <= offset < end for start, end in masked):
            return "masked"
        return "quoted" if any(start <= offset < end for start, end in quoted) else ""

    cuts = sorted({0, *(offset for span in (*quoted, *masked) for offset in span if offset < len(text))})
    runs = [(next(offsets), mark) for mark, offsets in groupby(cuts, key=mark_at)]
    ends = [*(start for start, _mark in runs[1:]), len(text)]
    return [
        Piece(_("[deleted]") if mark == "masked" else text[start:end], mark)
        for (start, mark), end in zip(runs, ends, strict=True)
    ]


def _clipped(turn: Turn) -> Turn:
    def clip(piece: Piece) -> Piece:
        if piece.mark or len(piece.text) <= 3 * CONTEXT_CHARACTERS:
            return piece
        return Piece(f"{piece.text[:CONTEXT_CHARACTERS]} … {piece.text[-CONTEXT_CHARACTERS:]}")

    return Turn(turn.message, [clip(piece) for piece in turn.pieces])
