"""mem0's callers, DeerFlow among them, send a whole thread after each turn, and their messages have no ids.

Stored again, old turns would fill the session, and after a regenerated answer would pass for newly said.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Q

from memories.language.cleaning import message_text
from memories.language.secret_values import PLACEHOLDER
from memories.models import Job, Message, Role, Session
from memories.services.messages import MOST_REPEATED_SECRETS, IncomingMessage, add_messages
from memories.services.opting_out import lock_user_to_store
from memories.services.repeated_secrets import secrets_taken, without_secrets
from memories.services.replays import FEWEST_REPEATED, MOST_LOOKED_BACK, PROMPT_ROLES
from memories.services.sessions import session_for_write
from tenants.actors import Actor
from tenants.scope import tenant_scope

_ERASED = "erased"


class _Turn(NamedTuple):
    position: int
    role: str
    text: str


def add_thread(
    *,
    actor: Actor,
    user_id: str,
    messages: Sequence[IncomingMessage],
    session_id: str | None,
    agent_id: str | None = None,
    run_id: str | None = None,
) -> Job:
    """`add_messages`, less the turns that the batch begins by repeating. Its last turn is always stored."""
    actor.require_write(shared=False)
    earlier = _earlier_turns(messages)
    with tenant_scope(actor.tenant_id):
        if len(earlier) >= FEWEST_REPEATED:
            user = lock_user_to_store(actor=actor, user_id=user_id)
            session = session_for_write(
                actor=actor, user=user, session_id=session_id, namespace=None, agent_id=agent_id
            )
            messages = _unsaid(session, messages, _repeated(session, earlier))
        return add_messages(
            actor=actor, user_id=user_id, messages=messages, session_id=session_id, agent_id=agent_id, run_id=run_id
        )


def _earlier_turns(messages: Sequence[IncomingMessage]) -> list[_Turn]:
    """Those before the user's last message. A caller who gives ids has said which messages are repeats."""
    if any(message.external_id for message in messages):
        return []
    last = max((at for at, message in enumerate(messages) if message.role == Role.USER), default=0)
    return [
        _Turn(at, message.role, message_text(message.content))
        for at, message in enumerate(messages[:last])
        if message.role not in PROMPT_ROLES
    ]


def _repeated(session: Session, sent: Sequence[_Turn]) -> list[tuple[_Turn, _Turn]]:
    """The first of `sent`, each with its stored self. Abandoned branches may lie between those in the session."""
    stored, at = _stored_turns(session, sent), -1
    pairs: list[tuple[_Turn, _Turn]] = []
    for turn in sent:
        following = range(at + 1, len(stored))
        found = next((place for place in following if _reads_as(stored[place], turn)), None)
        # Of an erased message, only its place is left to know it by.
        if following and stored[at + 1].role == _ERASED and (pairs or found is None):
            found = at + 1
        if found is None:
            break
        at = found
        pairs.append((turn, stored[at]))
    # A turn with no words left could stand for any other.
    telling = sum(any(map(str.isalnum, original.text.replace(PLACEHOLDER, ""))) for _, original in pairs)
    return pairs if telling >= FEWEST_REPEATED else []


def _stored_turns(session: Session, sent: Sequence[_Turn]) -> list[_Turn]:
    """The session's latest, in order. Only a text that may be one of `sent` is read; the others get no role."""
    positions = range(max(0, session.next_position - MOST_LOOKED_BACK), session.next_position)
    rows = Message.objects.filter(session=session, position__gte=positions.start)
    roles = dict(rows.values_list("position", "role"))
    alike = rows.filter(Q(content__in={turn.text for turn in sent}) | Q(content__contains=PLACEHOLDER))
    read = {row[0]: _Turn(*row) for row in alike.values_list("position", "role", "content")}
    return [
        read.get(position) or _Turn(position, "" if position in roles else _ERASED, "")
        for position in positions
        if roles.get(position) not in PROMPT_ROLES
    ]


def _reads_as(stored: _Turn, sent: _Turn) -> bool:
    """What was redacted stands for any text, so that a match tells nothing about a secret."""
    first, *rest = stored.text.split(PLACEHOLDER)
    if stored.role != sent.role or not sent.text.startswith(first):
        return False
    reached = len(first)
    for piece in rest[:-1]:
        if (found := sent.text.find(piece, reached)) < 0:
            return False
        reached = found + len(piece)
    return sent.text[reached:].endswith(rest[-1]) if rest else reached == len(sent.text)


def _unsaid(
    session: Session, messages: Sequence[IncomingMessage], repeated: Sequence[tuple[_Turn, _Turn]]
) -> Sequence[IncomingMessage]:
    if not repeated:
        return messages
    last, original = repeated[-1]
    # An answer is screened and read beside its question, so a new branch begins with the message that it answers.
    branches = original.role == Role.ASSISTANT and original.position != session.next_position - 1
    unsaid = messages[last.position if branches else last.position + 1 :]
    # A later message may repeat a secret that only an earlier one names.
    secrets = sorted({secret for turn, stored in repeated for secret in secrets_taken(turn.text, stored.text)})
    return [_without(secrets[:MOST_REPEATED_SECRETS], message) for message in unsaid] if secrets else unsaid


def _without(secrets: Sequence[str], message: IncomingMessage) -> IncomingMessage:
    parts = [message_text(message.content), message.tool_calls, message.metadata]
    content, tool_calls, metadata = without_secrets(parts, secrets)
    return replace(message, content=content, tool_calls=tool_calls, metadata=metadata)
