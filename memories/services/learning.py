"""Learning from messages: the extractor reads outside any transaction, and its proposals are settled inside one."""

from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone
from django.utils.module_loading import import_string

from memories.language.builtin import BuiltinExtractor
from memories.language.echoes import blank_recalled
from memories.language.extraction import Batch, Candidate, Dropped, Extraction, Extractor, Forget, KnownFact, Span, Turn
from memories.language.llm.extractor import LlmExtractor
from memories.language.values import value_text
from memories.llm import get_chat_model
from memories.models import Job, Kind, MemoryRecord, Message, Role, Session, Status, has_status
from memories.services.changes import Changes
from memories.services.forgetting import forget
from memories.services.indexing import still_stored
from memories.services.proposals import LIST_SUFFIX, propose
from memories.services.reconciliation import MessageSpan, reconcile
from memories.services.screening import held_for, is_redacted_away
from tenants.models import EndUser
from tenants.scope import tenant_scope
from tenants.statements import columns_of, select_rows

CONTEXT_MESSAGES = 6
MOST_KNOWN_FACTS = 300

_MESSAGES = f"SELECT {columns_of(Message)} FROM {Message._meta.db_table} WHERE tenant_id = %(tenant)s"
# An erased person's words must not reach the extractor, which may be a remote model.
_NEW = f"""{_MESSAGES} AND id = ANY(%(ids)s)
    AND (SELECT erased_at FROM {EndUser._meta.db_table} WHERE id = %(user)s) IS NULL ORDER BY position"""
_CONTEXT = f"{_MESSAGES} AND session_id = %(session)s AND position BETWEEN %(first)s AND %(last)s ORDER BY position"


@dataclass
class Reading:
    messages: list[Message] = field(default_factory=list)  # context first, as in the batch
    first_new: int = 0
    known: tuple[KnownFact, ...] = ()
    extraction: Extraction = field(default_factory=Extraction)

    @property
    def usage(self) -> dict[str, Any]:
        return {name: getattr(self.extraction, name) for name in ("extractor", "prompt_tokens", "completion_tokens")}

    def locate(self, span: Span) -> MessageSpan:
        return MessageSpan(self.messages[span.turn].id, span.start, span.end)


def get_extractor() -> Extractor:
    """Also called at start-up, so that a wrong setting stops the process instead of failing every job."""
    model = get_chat_model()
    path = settings.MEMPLATFORM_EXTRACTOR
    if not path:
        return LlmExtractor(model) if model else BuiltinExtractor()
    try:
        extractor: Extractor = import_string(path)()
    except (ImportError, TypeError, ValueError) as error:
        raise ImproperlyConfigured(
            f"MEMPLATFORM_EXTRACTOR must be the dotted path of a class that takes no arguments, not {path!r}: {error}"
        ) from error
    if not callable(getattr(extractor, "extract", None)) or not isinstance(getattr(extractor, "name", None), str):
        raise ImproperlyConfigured(f"MEMPLATFORM_EXTRACTOR: {path} needs a `name` and an `extract(batch)` method.")
    return extractor


def read_messages(job: Job, message_ids: list[UUID]) -> Reading:
    """Loads all that `extract` needs."""
    with tenant_scope(job.tenant_id):
        new = select_rows(Message, _NEW, ids=message_ids, user=job.user_id)
        if not any(message.role == Role.USER for message in new):
            return Reading()
        session = Session.objects.select_related("namespace").filter(id=new[0].session_id).first()
        if session is None:
            return Reading()
        first = new[0].position
        context = select_rows(Message, _CONTEXT, session=session.id, first=first - CONTEXT_MESSAGES, last=first - 1)
        known = known_facts(job.user_id, session.namespace_id)
    for message in (*context, *new):
        message.session = session
    return Reading([*context, *new], first_new=len(context), known=known)


def extract(reading: Reading) -> None:
    if not reading.messages:
        return
    turns = tuple(Turn(m.role, blank_recalled(m.content), m.local_time, m.name) for m in reading.messages)
    extractor = get_extractor()
    reading.extraction = extractor.extract(Batch(turns, reading.first_new, reading.known))
    reading.extraction.extractor = reading.extraction.extractor or extractor.name


def known_facts(user_id: UUID | None, namespace_id: UUID) -> tuple[KnownFact, ...]:
    """The user's slots, the most recently spoken of last."""
    records = MemoryRecord.objects.filter(
        has_status(Status.ACTIVE, timezone.now()), user=user_id, namespace=namespace_id
    ).exclude(kind=Kind.ITEM)
    rows = (
        records.exclude(key="").order_by("-last_confirmed_at").values_list("entity", "key", "value", "multi", "negated")
    )
    return tuple(
        KnownFact(entity, key.removesuffix(LIST_SUFFIX), value_text(value), multi, negated)
        for entity, key, value, multi, negated in reversed(rows[:MOST_KNOWN_FACTS])
    )


def apply_reading(changes: Changes, reading: Reading) -> list[dict[str, Any]]:
    """Settle the proposals in the order in which they were said. Returns the job's decisions."""
    present = still_stored(reading.messages)
    steps: list[tuple[Span, Candidate | Forget]] = []
    decisions = [_skipped(reading, dropped) for dropped in reading.extraction.dropped]
    proposals: list[Candidate | Forget] = [*reading.extraction.candidates, *reading.extraction.forgets]
    for proposal in proposals:
        spans = proposal.evidence if isinstance(proposal, Candidate) else (proposal.evidence,)
        said = _users_own_words(reading, spans)
        if said is None:
            decisions.append(_skipped(reading, Dropped("ungrounded")))
        elif all(reading.messages[span.turn].id in present for span in spans):
            steps.append((said, proposal))
    for said, proposal in sorted(steps, key=lambda step: (step[0].turn, step[0].start)):
        message = reading.messages[said.turn]
        if isinstance(proposal, Forget):
            decisions += forget(changes, proposal, message)
            continue
        if is_redacted_away(proposal.content, proposal.key, proposal.value):
            decisions.append(_skipped(reading, Dropped("personal_data", said)))
            continue
        spans_said_first = sorted(proposal.evidence, key=lambda span: span != said)
        record = propose(changes.actor, proposal, message, message.session)
        if not message.held and held_for(record):  # Its slot tells what its words did not.
            Message.objects.filter(id=message.id).update(held=True)
        decisions.append(reconcile(changes, record, spans=[reading.locate(s) for s in spans_said_first]).as_decision())
    return decisions


def _users_own_words(reading: Reading, spans: tuple[Span, ...]) -> Span | None:
    """Whatever the extractor, a proposal counts only if it rests on a new message of the user's."""
    messages = reading.messages
    if not all(0 <= s.turn < len(messages) and 0 <= s.start < s.end <= len(messages[s.turn].content) for s in spans):
        return None
    own = [span for span in spans if span.turn >= reading.first_new and messages[span.turn].role == Role.USER]
    return max(own, key=lambda span: span.turn, default=None)


def _skipped(reading: Reading, dropped: Dropped) -> dict[str, Any]:
    if dropped.evidence is None or not 0 <= dropped.evidence.turn < len(reading.messages):
        return {"outcome": "rejected", "reason": dropped.reason}
    message_id, start, end = reading.locate(dropped.evidence)
    return {"outcome": "skipped", "reason": dropped.reason, "message_id": str(message_id), "start": start, "end": end}
