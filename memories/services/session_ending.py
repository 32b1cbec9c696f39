"""Closing a session, and deleting one."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import Q

from memories.models import MemoryScope, Session
from memories.retrieval.state import get_session
from memories.services.changes import Changes, changing
from memories.services.indexing import forget_entries
from memories.services.queue import flag_dependants
from memories.services.summaries.cascade import owe_summaries
from memories.services.trace_scrubbing import scrub_prompts
from tenants.actors import Actor
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.holds import require_no_hold


def close_session(*, actor: Actor, session_id: UUID) -> Session:
    """Its summary follows in the background. Closing it again changes nothing."""
    with _changing_session(actor, session_id) as (changes, session):
        if session.closed_at is None:
            close(changes, session, "requested")
            owe_summaries([session.id])
    return session


def close(changes: Changes, session: Session, reason: str) -> None:
    session.closed_at, session.summary_due = changes.now, True
    session.save(update_fields=["closed_at", "summary_due"])
    audit(actor=changes.actor, action="session.closed", target=session, reason=reason)


def delete_session(*, actor: Actor, session_id: UUID) -> None:
    """All that is confined to it goes too. Long-term memories stay, without the quotes that it gave them."""
    with _changing_session(actor, session_id) as (changes, session):
        require_no_hold(session.user)
        confined = session.memories.filter(Q(scope=MemoryScope.SESSION) | Q(summarises_session=True))
        for record in confined:
            actor.require_write(shared=False, source=record.source)
            flag_dependants(changes, record, "parent_deleted")
            scrub_prompts(owner_id=session.user_id, memory_id=record.id)
        message_ids = list(session.messages.values_list("id", flat=True))
        audit(actor=actor, action="session.deleted", target=session, messages=len(message_ids), memories=len(confined))
        scrub_prompts(owner_id=session.user_id, message_ids=message_ids)
        confined.delete()
        session.messages.only("id").delete()
        session.delete()
        forget_entries(owner_id=session.user_id)


@contextmanager
def _changing_session(actor: Actor, session_id: UUID) -> Iterator[tuple[Changes, Session]]:
    actor.require_write(shared=False)
    with tenant_scope(actor.tenant_id), changing(actor, get_session(actor, session_id).user_id) as changes:
        # Read again: it may have changed while this transaction waited for the lock.
        yield changes, get_session(actor, session_id)
