"""A closed session's summary as a searchable memory. It states no fact, so it is rewritten in place, not reconciled."""

from collections.abc import Sequence
from datetime import timedelta

from memories.digests import digest
from memories.language.scripts import is_chinese
from memories.language.terms import terms
from memories.models import Kind, MemoryRecord, Message, Relation, Session, Status
from memories.retrieval.summaries import Line, summary_of
from memories.rules.belief import STARTING_CONFIDENCE
from memories.services.changes import Changes
from memories.services.indexing import forget_entries
from memories.services.queue import flag_dependants
from memories.services.reconciliation import MessageSpan, link_spans
from memories.services.summaries.cascade import first_expiry, summary_memories
from tenants.rights import Source
from tenants.services.audit import audit

MOST_LINES = 12
LONGEST_SUMMARY = 1500
IMPORTANCE = 0.3
SPEAKERS = {"user": ("User", "用户"), "assistant": ("Assistant", "助手"), "tool": ("Tool", "工具")}


def publish(changes: Changes, session: Session, *, before: int) -> None:
    """An open session keeps the memory of its last closing, unless that was withheld."""
    record = summary_memories().filter(session=session).first()
    withheld = record is not None and not record.content
    if not (session.closed_at or withheld):
        return
    if record and withheld:
        flag_dependants(changes, record, "parent_corrected")
    ttl = session.namespace.ttl_seconds
    lapses_at = session.last_active_at + timedelta(seconds=ttl) if ttl else None
    lines = [] if lapses_at and lapses_at <= changes.now else _weightiest(session, before)
    if not lines:
        if record:
            audit(actor=changes.actor, action="memory.dropped", target=record)
            record.delete()
            forget_entries(owner_id=session.user_id)
        return
    content = _text(lines)
    record = record or _new_record(session)
    if record.content == content:
        return
    sources = [_source(session, line) for line in lines]
    ends = [lapses_at, first_expiry(owner_id=session.user_id, messages=sources, text=content)]
    written = session.summary_lines.filter(first__in=[line.first for line in lines if not line.message_id])
    record.expires_at = min(filter(None, [*ends, *written.values_list("expires_at", flat=True)]), default=None)
    record.content, record.valid_to = content, None
    record.status = Status.ARCHIVED if record.status == Status.ARCHIVED else Status.ACTIVE
    record.stated_at = min(changes.now, max(line.said_at for line in lines))
    record.valid_from = record.last_confirmed_at = record.stated_at
    changes.save(record, "summarised")
    record.spans.all().delete()
    # A line that hides something names its message and quotes nothing.
    spans = [
        MessageSpan(source.id, *((0, 0) if line.masked else (line.start, line.end)))
        for line, source in zip(lines, sources, strict=True)
    ]
    link_spans(record, spans, Relation.SUMMARISED)


def _weightiest(session: Session, before: int) -> list[Line]:
    lines = [line for line in summary_of(session, before=before).lines if line.first >= session.summary_from]
    kept: set[Line] = set()
    room = LONGEST_SUMMARY
    for line in sorted(lines, key=lambda line: -line.weight):
        if len(kept) < MOST_LINES and len(line.text) + len(line.name) <= room:
            kept.add(line)
            room -= len(line.text) + len(line.name)
    return [line for line in lines if line in kept]


def _text(lines: Sequence[Line]) -> str:
    chinese = is_chinese(" ".join(line.text for line in lines))

    def labelled(line: Line) -> str:
        if not line.role:
            return line.text
        speaker = SPEAKERS[line.role][chinese] + (f" ({line.name})" if line.name else "")
        return f"{speaker}{'：' if chinese else ': '}{line.text}"

    return "\n".join(map(labelled, lines))


def _source(session: Session, line: Line) -> Message:
    """An extract's message, or the one that shares most words with an LLM's line."""
    words = set(terms(line.text))
    messages = session.messages.filter(position__range=(line.first, line.last), role__in=SPEAKERS)
    return max(messages, key=lambda message: len(words.intersection(terms(message.content))))


def _new_record(session: Session) -> MemoryRecord:
    seat = digest("summary", session.id)
    return MemoryRecord(
        user_id=session.user_id,
        namespace_id=session.namespace_id,
        session=session,
        agent_id=session.agent_id,
        kind=Kind.SUMMARY,
        summarises_session=True,
        source=Source.INFERRED,
        confidence=STARTING_CONFIDENCE[Source.INFERRED],
        importance=IMPORTANCE,
        slot=seat,
        seat=seat,
        compared=True,
    )
