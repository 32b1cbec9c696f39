"""Storing a conversation. The write is acknowledged once this commits; a job does the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from memories.language.cleaning import message_text
from memories.language.personal.policy import conceal_json, find
from memories.language.secret_values import PLACEHOLDER
from memories.language.secrets import asks_for_secret, redact, redact_answer
from memories.models import Fingerprint, Job, JobKind, Message, Role, Session
from memories.monitoring.reporting import count_messages, linked_job
from memories.monitoring.spans import span
from memories.retrieval.privacy import current_policy
from memories.services.opting_out import lock_user_to_store
from memories.services.owed import owe
from memories.services.removal import message_digest
from memories.services.repeated_secrets import secrets_taken, without_secrets
from memories.services.replays import PROMPT_ROLES, last_turns, originals_of
from memories.services.screening import screen_json, screen_text
from memories.services.sessions import session_for_write
from tenants.actors import Actor
from tenants.rows import insert_rows, update_row
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.limits import spend_quota

MOST_REPEATED_SECRETS = 100


@dataclass(frozen=True, kw_only=True)
class IncomingMessage:
    role: str
    content: str | list[Any] | None = None
    name: str | None = None
    external_id: str | None = None
    created_at: datetime | None = None
    tool_calls: list[dict[str, Any]] | None = None
    tool_call_id: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)


@span("add messages")
def add_messages(
    *,
    actor: Actor,
    user_id: str,
    messages: Sequence[IncomingMessage],
    session_id: str | None = None,
    namespace: str | None = None,
    agent_id: str | None = None,
    run_id: str | None = None,
    wake_worker: bool = True,
) -> Job:
    """Store the messages and owe the job that indexes and reads them. Without `wake_worker`, the caller runs it."""
    actor.require_write(shared=False)
    with tenant_scope(actor.tenant_id):
        user = lock_user_to_store(actor=actor, user_id=user_id)
        session = session_for_write(
            actor=actor, user=user, session_id=session_id, namespace=namespace, agent_id=agent_id
        )
        rows = _rows(session, _unseen(session, messages), run_id or "")
        spend_quota(actor, len(rows))
        insert_rows(rows)
        if rows:
            session.next_position += len(rows)
            session.last_active_at, session.closed_at = timezone.now(), None
            update_row(session, ["next_position", "last_active_at", "closed_at"])
        job = Job(
            user=user,
            namespace_id=session.namespace_id,
            kind=JobKind.MESSAGES,
            actor_name=actor.name,
            ceiling=actor.ceiling,
            payload={"message_ids": [str(row.id) for row in rows], "duplicates": len(messages) - len(rows)},
        )
        insert_rows([linked_job(job)])
        count_messages(actor.tenant_id, len(rows))
        audit(actor=actor, action="messages.added", target=job, count=len(rows))
        owe(job, wake_worker=wake_worker)
    return job


def _unseen(session: Session, messages: Sequence[IncomingMessage]) -> list[IncomingMessage]:
    named = [message.external_id for message in messages if message.external_id]
    if not named:
        return list(messages)
    stored = Message.objects.filter(session=session, external_id__in=named).exclude(external_id="")
    seen = set(stored.values_list("external_id", flat=True))
    if new := {message_digest(session.id, name): name for name in named if name not in seen}:
        erased = Fingerprint.objects.filter(user=session.user_id, digest__in=new).values_list("digest", flat=True)
        seen.update(new[each] for each in erased)
    unseen = []
    for message in messages:
        if message.external_id not in seen:
            unseen.append(message)
        if message.external_id:
            seen.add(message.external_id)
    return unseen


def _rows(session: Session, messages: Sequence[IncomingMessage], run_id: str) -> list[Message]:
    # Undated messages get distinct times that end now: their order decides which statement is the later one.
    now = timezone.now()
    tail = last_turns(session, len(messages))
    previous = tail[-1] if tail else None
    rows = []
    for number, message in enumerate(messages):
        sent_at = message.created_at or now - timedelta(microseconds=len(messages) - 1 - number)
        content = screened_content(message, previous)
        row = Message(
            user_id=session.user_id,
            namespace_id=session.namespace_id,
            session=session,
            position=session.next_position + number,
            external_id=message.external_id or "",
            role=message.role,
            name=screen_text(message.name or "")[:255],
            content=content,
            held=bool(find(content, current_policy().reviewed)),
            tool_calls=screen_json(message.tool_calls or []),
            tool_call_id=message.tool_call_id or "",
            run_id=run_id,
            metadata=screen_json(message.metadata),
            created_at=sent_at,
            utc_offset_minutes=(sent_at.utcoffset() or timedelta()) // timedelta(minutes=1),
            received_at=now,
        )
        rows.append(row)
        previous = previous if row.role in PROMPT_ROLES else row
    _redact_repeated_secrets(rows, messages)
    turns = [(row, message) for row, message in zip(rows, messages, strict=True) if row.role not in PROMPT_ROLES]
    originals = originals_of([row for row, _ in turns], session=session, tail=tail)
    for (row, message), original in zip(turns, originals, strict=False):
        if not (message.created_at or message.external_id):
            row.created_at = original.created_at
    return rows


def _redact_repeated_secrets(rows: list[Message], messages: Sequence[IncomingMessage]) -> None:
    secrets: set[str] = set()
    for row, message in zip(rows, messages, strict=True):
        if PLACEHOLDER in row.content:
            secrets |= secrets_taken(message_text(message.content), row.content)
    known = sorted(secrets)[:MOST_REPEATED_SECRETS]
    for row in rows if known else ():
        row.content, row.tool_calls, row.metadata = without_secrets([row.content, row.tool_calls, row.metadata], known)


def screened_content(message: IncomingMessage, previous: Message | None) -> str:
    text = redact(message_text(message.content))
    was_asked = previous is not None and previous.role == Role.ASSISTANT and asks_for_secret(previous.content)
    text = redact_answer(text) if message.role == Role.USER and was_asked else text
    # A tool's output is often JSON, and must stay so.
    return conceal_json(text, current_policy().redacted)
