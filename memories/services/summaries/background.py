"""Works off what a session's summary is owed. `Session.summary_due` is the record of it; the broker only wakes."""

import threading
from contextlib import suppress
from uuid import UUID

from memories.llm import get_chat_model
from memories.models import Session
from memories.retrieval.privacy import owner_opted_out
from memories.services.changes import Changes, changing
from memories.services.summaries.extracting import store_extracts
from memories.services.summaries.narrating import (
    narrate,
    next_stretch,
    settled_position,
    withheld_lines,
)
from memories.services.summaries.publishing import publish
from tenants.actors import system_actor
from tenants.errors import OwnerGone
from tenants.scope import tenant_scope
from tenants.services.owners import lock_with_shared

STRETCHES_PER_RUN = 3

# One thread of a worker at most waits for the LLM on a summary's behalf, which leaves the lane's others to extracts.
_asking = threading.Lock()


def summarise_session(*, tenant_id: UUID, session_id: UUID) -> bool:
    """Whether it made progress. Safe to call at any time and any number of times, outside any transaction."""
    with tenant_scope(tenant_id):
        session = Session.objects.filter(id=session_id, summary_due=True).first()
        if session and owner_opted_out(session.user_id):
            return bool(Session.objects.filter(id=session_id).update(summary_due=False))
    if session is None:
        return False
    with suppress(OwnerGone):
        progress = _store(session)
        if (model := get_chat_model()) and _asking.acquire(blocking=False):
            try:
                for _ in range(STRETCHES_PER_RUN):
                    if not narrate(tenant_id=tenant_id, session_id=session_id, model=model):
                        break
                    _store(session)
                    progress = True
            finally:
                _asking.release()
        return progress
    return False


def _store(known: Session) -> bool:
    with tenant_scope(known.tenant_id):
        lock_with_shared(known.user_id)  # No fact can then end between masking a text and storing it.
        with changing(system_actor(known.tenant_id, "summary"), known.user_id) as changes:
            return _catch_up(changes, known.id)


def _catch_up(changes: Changes, session_id: UUID) -> bool:
    session = Session.objects.filter(id=session_id).first()
    if session is None or owner_opted_out(session.user_id):
        return False
    summarised, settled = session.summarised, settled_position(session)
    store_extracts(session)
    publish(changes, session, before=settled)
    if get_chat_model() is None:
        withheld_lines(session).delete()
    session.summary_due = bool(
        session.summarised < session.next_position
        or (session.closed_at and settled < session.next_position)
        or (get_chat_model() and next_stretch(session))
    )
    session.save(update_fields=["summary_due"])
    return not session.summary_due or session.summarised > summarised
