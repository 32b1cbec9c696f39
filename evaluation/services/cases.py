"""Saving a real read as a case, and making a conversation of a person's cases."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Q

from evaluation.conversations import Conversation, Question, Turn, Write
from evaluation.models import Case, Origin
from evaluation.services.access import require
from evaluation.services.data_sets import data_set_named
from memories.models import Evidence, Kind, MemoryRecord, Message, Status, Trace
from memories.retrieval.activity import visible_traces
from memories.retrieval.masking import masked_text, masks_of
from memories.retrieval.privacy import owner_opted_out
from memories.retrieval.quotes import evidence_of
from memories.services.screening import screen_text
from tenants.actors import Actor
from tenants.errors import Invalid, NotFound, WrongState
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.owners import lock_owner

MOST_MESSAGES, MOST_MEMORIES = 2000, 500
LONGEST_ANSWER = 1000


def get_trace(actor: Actor, trace_id: UUID) -> Trace:
    require(actor, Scope.REVIEW)
    actor.require(Scope.READ)
    trace = visible_traces(actor).filter(id=trace_id).first()
    if trace is None:
        raise NotFound("There is no such trace.", field="trace_id")
    return trace


def save_case(*, actor: Actor, trace_id: UUID, expected: Sequence[UUID] = (), answer: str = "") -> Case:
    """`expected` names the memories and messages that should be found; by default, the trace's best result."""
    with tenant_scope(actor.tenant_id):
        lock_owner(get_trace(actor, trace_id).user_id)
        trace = get_trace(actor, trace_id)  # A removal may have blanked it while this waited for the lock.
        if not (trace.user_id and trace.query.strip()) or owner_opted_out(trace.user_id):
            raise WrongState("Only a person's search or context that keeps its query can be a case.", field="trace_id")
        ranked = sorted((item for item in trace.served if "score" in item), key=lambda item: -item["score"])
        wanted = set(expected) or {UUID(item["id"]) for item in ranked[:1]}
        if not wanted:
            raise Invalid("This read found nothing, so name what it should have found.", field="expected")
        memories = MemoryRecord.objects.filter(Q(user=trace.user_id) | Q(user=None), id__in=wanted)
        messages = Message.objects.filter(user=trace.user_id, id__in=wanted)
        if memories.filter(status=Status.ACTIVE).count() + messages.count() != len(wanted):
            raise Invalid("Each must be a message or an active memory of this person.", field="expected")
        links = Evidence.objects.filter(Q(memory__in=wanted) | Q(message__in=wanted)).values_list("memory", "message")
        case = Case.objects.create(
            user_id=trace.user_id,
            trace_id=trace.id,
            question=trace.query,
            answer=screen_text(answer),
            expected_ids=sorted(wanted),
            related_ids=sorted(wanted.union(*links, [trace.session_id] if trace.session_id else [])),
            namespace_ids=trace.namespace_ids,
        )
        data_set_named(Origin.SAVED)
        audit(actor=actor, action="case.saved", target=case)
    return case


def delete_case(*, actor: Actor, case_id: UUID) -> None:
    require(actor, Scope.REVIEW)
    with tenant_scope(actor.tenant_id):
        case = Case.objects.filter(id=case_id).first()
        if case is None:
            raise NotFound("There is no such case.")
        audit(actor=actor, action="case.deleted", target=case)
        case.delete()


def conversation_of(actor: Actor, cases: Sequence[Case]) -> Conversation:
    """One person's history as it is now, named by internal ids. A case whose answer is no longer there is left out."""
    owner_id, wanted = cases[0].user_id, {id for case in cases for id in case.expected_ids}
    active = MemoryRecord.objects.filter(Q(user=owner_id) | Q(user=None), status=Status.ACTIVE).exclude(kind=Kind.ITEM)
    latest = active.filter(summarises_session=False).order_by("-id")[:MOST_MEMORIES]
    records = {record.id: record for record in (*active.filter(id__in=wanted), *latest)}
    quotes = evidence_of(records, actor=actor)
    stands_for = {id: quotes[id][0].message_id if quotes[id] else id for id in wanted}
    turns = _turns(owner_id, set(stands_for.values()))
    # The others will be extracted from their messages again.
    writes = [_write(record) for id, record in sorted(records.items()) if not quotes[id]]
    present = {turn.id for turn in turns} | {write.id for write in writes}
    questions = [
        Question(
            id=str(case.id),
            question=case.question,
            answer=case.answer,
            evidence=evidence,
            namespaces=tuple(map(str, case.namespace_ids or ())),
        )
        for case in cases
        if (evidence := frozenset(str(stands_for[id]) for id in case.expected_ids) & present)
    ]
    return Conversation(line=1, user=str(owner_id), messages=turns, writes=writes, questions=questions)


def _turns(owner_id: UUID | None, wanted: set[UUID]) -> list[Turn]:
    own = Message.objects.filter(user=owner_id)
    latest = own.order_by("-created_at").values("id")[:MOST_MESSAGES]
    messages = list(own.filter(Q(id__in=latest) | Q(id__in=wanted)).order_by("created_at", "position"))
    masks = masks_of(messages)
    return [
        Turn(
            id=str(message.id),
            session=str(message.session_id),
            time=message.local_time,
            role=message.role,
            name=message.name,
            text=masked_text(message.content, masks.get(message.id, [])).text,
            namespace=str(message.namespace_id),
        )
        for message in messages
    ]


def _write(record: MemoryRecord) -> Write:
    """With no slot: it stands already, so it has nothing to be reconciled with."""
    return Write(id=str(record.id), content=record.content, source=record.source, namespace=str(record.namespace_id))
