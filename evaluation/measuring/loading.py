"""Loads one user's messages and writes through the services that the API uses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from uuid import UUID

from django.conf import settings

from evaluation.conversations import Conversation, Turn, Write
from evaluation.measuring.checks import RunFailed
from memories.models import Conflict, ConflictType, JobStatus
from memories.services.jobs import run_job
from memories.services.messages import IncomingMessage, add_messages
from memories.services.owed import wait_until_settled
from memories.services.remembering import Statement, remember
from memories.services.removal import delete_memory
from tenants.actors import Actor
from tenants.scope import tenant_scope

MESSAGES_PER_CALL = 500


@dataclass
class Written:
    memory_ids: dict[str, UUID] = field(default_factory=dict)  # by the write's id
    disputed: set[str] = field(default_factory=set)  # the writes that raised a conflict


def load_messages(actor: Actor, conversation: Conversation) -> set[str]:
    """Returns the warnings."""
    warnings: set[str] = set()
    for turns in _calls(conversation.messages):
        messages = [
            IncomingMessage(
                role=turn.role, content=turn.text, name=turn.name, external_id=turn.id, created_at=turn.time
            )
            for turn in turns
        ]
        session = turns[0].session
        job = add_messages(
            actor=actor,
            user_id=conversation.user,
            session_id=session,
            namespace=turns[0].namespace or None,
            messages=messages,
            wake_worker=False,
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
        warnings.update(job.warnings)
    return warnings


def make_writes(actor: Actor, conversation: Conversation) -> Written:
    written = Written()
    for write in conversation.writes:
        before = _disputes(actor)
        statement = _statement(conversation.user, write, [written.memory_ids[id] for id in write.derived_from])
        written.memory_ids[write.id] = remember(actor=actor, statement=statement).memory.id
        if _disputes(actor) > before:
            written.disputed.add(write.id)
    for memory_id in {written.memory_ids[write.id] for write in conversation.writes if write.deleted}:
        delete_memory(actor=actor, memory_id=memory_id)
    return written


def _statement(user: str, write: Write, parents: list[UUID]) -> Statement:
    return Statement(
        user_id=user,
        content=write.content,
        entity=write.entity,
        key=write.key,
        value=write.value or None,
        source=write.source or None,
        namespace=write.namespace or None,
        derived_from=parents,
    )


def _disputes(actor: Actor) -> int:
    with tenant_scope(actor.tenant_id):
        return Conflict.objects.filter(type__in=[ConflictType.CONTRADICTION, ConflictType.UNIQUENESS]).count()


def _calls(turns: Sequence[Turn]) -> Iterator[list[Turn]]:
    for _, group in groupby(turns, attrgetter("session", "namespace")):
        stretch = list(group)
        for start in range(0, len(stretch), MESSAGES_PER_CALL):
            yield stretch[start : start + MESSAGES_PER_CALL]
