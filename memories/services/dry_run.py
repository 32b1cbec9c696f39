"""What a message would do, found by the real extractor and reconciler in a transaction that is rolled back."""

from dataclasses import dataclass, field, replace
from uuid import UUID, uuid4

from django.db import transaction
from django.utils import timezone

from memories.language.cleaning import message_text
from memories.language.echoes import blank_recalled
from memories.language.extraction import Batch, Candidate, Extraction, Forget, KnownFact, Span, Turn
from memories.models import Conflict, MemoryRecord, Message, Role
from memories.retrieval.records import visible_memories
from memories.services.changes import Changes
from memories.services.learning import Reading, apply_reading, get_extractor, known_facts
from memories.services.messages import IncomingMessage, add_messages
from memories.services.proposals import propose
from memories.services.screening import screen_reviewable, screen_text
from tenants.actors import Actor
from tenants.models import DEFAULT_NAMESPACE
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.namespaces import namespaces_for_read
from tenants.services.owners import find_user


@dataclass
class Step:
    """One thing that the extractor found, and what would become of it."""

    outcome: str
    reason: str
    quotes: list[str]
    proposed: MemoryRecord | None = None  # never saved
    touched_ids: set[UUID] = field(default_factory=set)
    known: list[MemoryRecord] = field(default_factory=list)  # the stored memories that it meets, as they still are


@dataclass(frozen=True)
class DryRun:
    stored_text: str
    redacted: bool
    extractor: str
    warnings: list[str]
    steps: list[Step]
    skipped: list[Step]


def dry_run(
    *, actor: Actor, text: str, user_id: str | None = None, namespace: str | None = None, speaker: str = ""
) -> DryRun:
    """The text is taken as the first message of a new session. Call it outside any transaction."""
    actor.require(Scope.READ)
    said = message_text(text)
    with tenant_scope(actor.tenant_id):
        stored_text, name = screen_reviewable(said), screen_text(speaker)
        known = _known(actor, user_id, namespace)
    turn = Turn(Role.USER, blank_recalled(stored_text), timezone.now(), name)
    extractor = get_extractor()
    extraction = extractor.extract(Batch((turn,), known=known))

    # Nothing is kept, so the right to read is enough.
    writer = replace(actor, scopes=actor.scopes | {Scope.WRITE}, quotas=())
    with tenant_scope(actor.tenant_id):
        with transaction.atomic():
            job = add_messages(
                actor=writer,
                user_id=user_id or uuid4().hex,
                session_id=uuid4().hex,
                namespace=namespace,
                messages=[IncomingMessage(role=Role.USER, content=text, name=speaker)],
                wake_worker=False,
            )
            message = Message.objects.select_related("session__namespace").get(id=job.payload["message_ids"][0])
            proposals: list[Candidate | Forget] = [*extraction.candidates, *extraction.forgets]
            proposals.sort(key=lambda proposal: [span.start for span in _spans(proposal)][:1])
            steps = [step for proposal in proposals for step in _settle(writer, message, proposal)]
            transaction.set_rollback(True)
        stored = visible_memories(actor).in_bulk({id for step in steps for id in step.touched_ids})
    for step in steps:
        step.known = [stored[id] for id in sorted(step.touched_ids) if id in stored]
    skipped = [
        Step("skipped", dropped.reason, _quotes(message, (dropped.evidence,) if dropped.evidence else ()))
        for dropped in extraction.dropped
    ]
    name = extraction.extractor or extractor.name
    return DryRun(message.content, stored_text != said, name, extraction.warnings, steps, skipped)


def _known(actor: Actor, user_id: str | None, namespace: str | None) -> tuple[KnownFact, ...]:
    namespaces = namespaces_for_read(actor=actor, names=[namespace or DEFAULT_NAMESPACE], field="namespace")
    user = find_user(actor=actor, user_id=user_id) if user_id else None
    return known_facts(user.id, namespaces[0].id) if user and namespaces else ()


def _settle(actor: Actor, message: Message, proposal: Candidate | Forget) -> list[Step]:
    """One proposal at a time, so that each decision can be shown beside the words behind it."""
    if isinstance(proposal, Candidate):
        alone, proposed = Extraction(candidates=[proposal]), propose(actor, proposal, message, message.session)
    else:
        alone, proposed = Extraction(forgets=[proposal]), None
    changes, steps = Changes(actor), []
    for decision in apply_reading(changes, Reading([message], extraction=alone)):
        touched: set[UUID | None] = {UUID(decision["memory_id"])} if decision.get("memory_id") else set()
        if proposed:
            touched |= {id for record in changes.saved.values() for id in (record.id, record.superseded_by_id)}
        if conflict_id := decision.get("conflict_id"):
            touched.update(Conflict.objects.filter(id=conflict_id).values_list("existing", flat=True))
        quotes = _quotes(message, _spans(proposal))
        steps.append(Step(decision["outcome"], decision["reason"], quotes, proposed, set(filter(None, touched))))
    return steps


def _spans(proposal: Candidate | Forget) -> tuple[Span, ...]:
    return proposal.evidence if isinstance(proposal, Candidate) else (proposal.evidence,)


def _quotes(message: Message, spans: tuple[Span, ...]) -> list[str]:
    return [message.content[span.start : span.end] for span in spans]
