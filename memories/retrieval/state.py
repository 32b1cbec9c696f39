"""Selectors for sessions and their working state."""

from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memories.models import Session, StateEntry
from tenants.actors import Actor
from tenants.errors import NotFound
from tenants.statements import columns_of, limits_of, select_rows, visible_sql

_NAMED_SESSION = f"""SELECT {columns_of(Session, "session")} FROM {Session._meta.db_table} session
    WHERE user_id = %(user)s AND external_id = %(name)s AND {visible_sql("session")}"""
_WORKING_STATE = f"""SELECT {columns_of(StateEntry)} FROM {StateEntry._meta.db_table}
    WHERE tenant_id = %(tenant)s AND session_id = %(session)s AND (expires_at <= %(now)s) IS NOT TRUE ORDER BY key"""


def visible_sessions(actor: Actor) -> QuerySet[Session]:
    return actor.visible(Session.objects.select_related("user", "namespace"))


def get_session(actor: Actor, session_id: UUID) -> Session:
    session = visible_sessions(actor).filter(id=session_id).first()
    if session is None:
        raise NotFound("There is no such session.")
    return session


def find_session(actor: Actor, *, user_id: UUID, name: str) -> Session | None:
    return next(iter(select_rows(Session, _NAMED_SESSION, user=user_id, name=name, **limits_of(actor))), None)


def live_state() -> QuerySet[StateEntry]:
    """Expiry holds at read time."""
    return StateEntry.objects.exclude(expires_at__lte=timezone.now())


def working_state(session: Session) -> list[StateEntry]:
    return select_rows(StateEntry, _WORKING_STATE, session=session.id, now=timezone.now())


def visible_state(actor: Actor) -> QuerySet[StateEntry]:
    return actor.visible(live_state(), namespace="session__namespace")


def get_state_entry(actor: Actor, entry_id: UUID) -> StateEntry:
    entry = visible_state(actor).filter(id=entry_id).first()
    if entry is None:
        raise NotFound("There is no such state entry.")
    return entry
