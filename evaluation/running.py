"""Loads a data set through the services that the API uses, and asks its questions with the defaults."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

from django.conf import settings

from evaluation.datasets import Conversation, Turn
from evaluation.metrics import Answer
from evaluation.scratch import scratch_tenant
from memories.models import JobStatus, Message, Trace
from memories.retrieval.context.building import build_context
from memories.retrieval.context.request import ContextRequest
from memories.retrieval.request import SearchRequest
from memories.retrieval.results import MemoryResult, Result
from memories.retrieval.search import search
from memories.services.jobs import run_job
from memories.services.messages import IncomingMessage, add_messages
from memories.services.owed import wait_until_settled
from tenants.actors import Actor
from tenants.errors import Refusal
from tenants.scope import tenant_scope

MESSAGES_PER_CALL = 500


class RunFailed(Exception):
    pass


@dataclass
class Run:
    by_category: dict[str, list[Answer]] = field(default_factory=lambda: defaultdict(list))
    warnings: set[str] = field(default_factory=set)

    @property
    def answers(self) -> list[Answer]:
        return [answer for answers in self.by_category.values() for answer in answers]


def evaluate(
    *, conversations: Sequence[Conversation], on_progress: Callable[[int], None], mode: str, context_tokens: int | None
) -> Run:
    """`on_progress` is told how many conversations are done."""
    run = Run()
    with scratch_tenant() as actor:
        for done, conversation in enumerate(conversations, start=1):
            try:
                _load(actor, conversation, run)
                _ask(actor, conversation, run, mode, context_tokens)
            except Refusal as refusal:
                raise RunFailed(f"line {conversation.line}: {refusal.detail}") from None
            on_progress(done)
    return run


def _load(actor: Actor, conversation: Conversation, run: Run) -> None:
    for session, turns in _calls(conversation.turns):
        messages = [
            IncomingMessage(
                role=turn.role, content=turn.text, name=turn.name, external_id=turn.id, created_at=turn.time
            )
            for turn in turns
        ]
        job = add_messages(
            actor=actor, user_id=conversation.user, session_id=session, messages=messages, wake_worker=False
        )
        run_job(tenant_id=actor.tenant_id, job_id=job.id)
        with tenant_scope(actor.tenant_id):
            job.refresh_from_db()
        if job.status == JobStatus.PENDING and not job.error:  # A running worker's sweep got there first.
            wait_until_settled(job.id, seconds=settings.MEMPLATFORM_WAIT_SECONDS)
            with tenant_scope(actor.tenant_id):
                job.refresh_from_db()
        if job.status != JobStatus.COMPLETED:
            cause = job.error or "out of time"
            raise RunFailed(f"line {conversation.line}: the session '{session}' could not be loaded ({cause}).")
        run.warnings.update(job.warnings)


def _calls(turns: Sequence[Turn]) -> Iterator[tuple[str, list[Turn]]]:
    for session, group in groupby(turns, attrgetter("session")):
        stretch = list(group)
        for start in range(0, len(stretch), MESSAGES_PER_CALL):
            yield session, stretch[start : start + MESSAGES_PER_CALL]


def _ask(actor: Actor, conversation: Conversation, run: Run, mode: str, context_tokens: int | None) -> None:
    for question in conversation.questions:
        outcome = search(actor=actor, request=SearchRequest(user_id=conversation.user, query=question.text, mode=mode))
        ranking = [_stands_for(result) for result in outcome.results]
        held = _in_context(actor, conversation.user, question.text, context_tokens) if context_tokens else None
        run.by_category[question.category].append(Answer(ranking, question.evidence, held))
        run.warnings.update(outcome.warnings)


def _in_context(actor: Actor, user_id: str, query: str, max_tokens: int) -> set[str]:
    context = build_context(actor=actor, request=ContextRequest(user_id=user_id, query=query, max_tokens=max_tokens))
    with tenant_scope(actor.tenant_id):
        message_ids = Trace.objects.get(id=context.trace_id).message_ids
        return set(Message.objects.filter(id__in=message_ids).values_list("external_id", flat=True))


def _stands_for(result: Result) -> str | None:
    """A result stands for one message: itself, or a memory's first evidence."""
    if isinstance(result, MemoryResult):
        return result.evidence[0].external_id if result.evidence else None
    return result.message.external_id
