"""Stores an archive's sessions and what they hold. Nothing is extracted again: the memories come with them."""

from datetime import timedelta

from compliance.archive.lineage import lineage
from compliance.archive.run import AlreadyThere, Run
from memories.language.personal.policy import find
from memories.models import Message, Session, StateEntry, SummaryLine
from memories.retrieval.privacy import current_policy
from memories.services.changes import Changes
from memories.services.messages import IncomingMessage, screened_content
from memories.services.replays import PROMPT_ROLES
from memories.services.screening import screen_json, screen_text
from tenants.errors import Invalid
from tenants.models import IDENTIFIER_LENGTH
from tenants.models.base import first_id_at
from tenants.services.audit import audit


def add_session(run: Run, changes: Changes, session: Session) -> None:
    if not session.external_id:
        raise Invalid("A session needs a session_id.", field="external_id")
    if Session.objects.filter(user=session.user_id, external_id=session.external_id).exists():
        suffix = f":imported-{session.id.hex[16:24]}"
        session.external_id = session.external_id[: IDENTIFIER_LENGTH - len(suffix)] + suffix
        run.note("Sessions given the suffix ':imported-…', because the person has another of that session_id")
    session.save(force_insert=True)
    audit(actor=run.actor, action="session.imported", target=session)


def add_message(run: Run, changes: Changes, message: Message) -> None:
    session = message.session
    if message.namespace_id != session.namespace_id:
        raise Invalid("A message is in its session's namespace.", field="namespace")
    if not all(isinstance(call, dict) for call in message.tool_calls):
        raise Invalid("Each tool call is an object.", field="tool_calls")
    content = _screened(message)
    if content != message.content:
        run.redacted.add(lineage(message.id))
        run.note("Messages in which a secret or personal data was redacted")
    message.content, message.name = content, screen_text(message.name)[:IDENTIFIER_LENGTH]
    message.tool_calls, message.metadata = screen_json(message.tool_calls), screen_json(message.metadata)
    message.held |= bool(find(content, current_policy().reviewed))
    message.received_at = min(message.received_at, changes.now)
    message.save(force_insert=True)
    if message.position >= session.next_position:
        session.next_position = message.position + 1
        session.save(update_fields=["next_position"])


def _screened(message: Message) -> str:
    earlier = Message.objects.filter(session=message.session_id, position__lt=message.position)
    previous = earlier.exclude(role__in=PROMPT_ROLES).order_by("position").last()
    return screened_content(IncomingMessage(role=message.role, content=message.content), previous)


def add_state(run: Run, changes: Changes, entry: StateEntry) -> None:
    if StateEntry.objects.filter(session=entry.session, key=entry.key).exists():
        raise AlreadyThere
    [(key, entry.value)] = screen_json({entry.key: entry.value}).items()
    if key != entry.key:
        raise Invalid("A key is kept as it is, so it must hold no secret or personal data.", field="key")
    entry.save(force_insert=True)
    Session.objects.filter(id=entry.session_id, state_version__lt=entry.version).update(state_version=entry.version)


def add_summary_line(run: Run, changes: Changes, line: SummaryLine) -> None:
    if line.message:
        line.start, line.end = span_in(run, line.message, line.start, line.end)
    covering = SummaryLine.objects.filter(session=line.session, first__lte=line.last, last__gte=line.first)
    # The session has gone on here, and its summary has been rewritten.
    if covering.filter(id__gt=first_id_at(run.archive.created_at + timedelta(milliseconds=1))).exists():
        raise AlreadyThere
    line.text = screen_text(line.text)
    if line.text and run.facts_have_ended(line.user_id):
        line.text = ""
        Session.objects.filter(id=line.session_id).update(summary_due=True)
        run.note("Summary lines to be written again, because a fact has ended since the export")
    line.save(force_insert=True)


def span_in(run: Run, message: Message, start: int, end: int) -> tuple[int, int]:
    """Redaction moves the words, so a span covers the whole message: it masks too much rather than too little."""
    if lineage(message.id) in run.redacted:
        return 0, len(message.content)
    if not start <= end <= len(message.content):
        raise Invalid("The span lies outside its message.", field="end")
    return start, end
