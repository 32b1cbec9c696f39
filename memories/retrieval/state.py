"""Selectors for sessions and their working state."""

from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memories.models import Session, StateEntry
from tenants.actors import Actor
from tenants.errors import NotFound


def visible_sessions(actor: Actor) -> QuerySet[Session]:
    return actor.visible(Session.objects.select_related("user", "namespace"))


def get_session(actor: Actor, session_id: UUID) -> Session:
    session = visible_sessions(actor).filter(id=session_id).first()
    if session is None:
        raise NotFound("There is no such session.")
    return session


def live_state() -> QuerySet[StateEntry]:
    """Expiry holds at read time."""
    return StateEntry.objects.exclude(expires_at__lte=timezone.now())


def working_state(session: Session) -> list[StateEntry]:
    return list(live_state().filter(session=session).order_by("key"))


def visible_state(actor: Actor) -> QuerySet[StateEntry]:
    return actor.visible(live_state(), namespace="session__namespace")


def get_state_entry(actor: Actor, entry_id: UUID) -> StateEntry:
    entry = visible_state(actor).filter(id=entry_id).first()
    if entry is None:
        raise NotFound("There is no such state entry.")
    return entry
