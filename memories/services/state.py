"""Working state: a session's keys and their JSON values."""

import json
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from memories.models import StateEntry
from memories.retrieval.state import get_state_entry, live_state
from memories.services.opting_out import lock_user_to_store
from memories.services.screening import screen_json
from memories.services.sessions import session_for_write
from tenants.actors import Actor
from tenants.errors import Invalid, WrongState
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.owners import lock_owner

LARGEST_VALUE_BYTES = 16_384
MOST_KEYS = 100
ABSENT = 0


class VersionMismatch(WrongState):
    code = "version_mismatch"


def put_state(
    *,
    actor: Actor,
    user_id: str,
    session_id: str,
    key: str,
    value: Any,
    ttl_seconds: int | None = None,
    if_version: int | None = None,
    namespace: str | None = None,
    agent_id: str | None = None,
) -> StateEntry:
    """Replace the key's value and its TTL. With `if_version`, only if the key has that version, or is `ABSENT`."""
    actor.require_write(shared=False)
    with tenant_scope(actor.tenant_id):
        user = lock_user_to_store(actor=actor, user_id=user_id)
        value = _screened(key, value)
        session = session_for_write(
            actor=actor, user=user, session_id=session_id, namespace=namespace, agent_id=agent_id
        )
        now = timezone.now()
        session.state.filter(expires_at__lte=now).delete()
        entry = session.state.filter(key=key).first()
        if if_version not in (None, entry.version if entry else ABSENT):
            found = f"has the version {entry.version}" if entry else "is absent"
            raise VersionMismatch(f"The key {found}.", field="if_version")
        if entry is None and live_state().filter(session=session).count() >= MOST_KEYS:
            raise Invalid(f"A session holds at most {MOST_KEYS} keys. Delete one first.", field="key")
        session.state_version += 1
        session.last_active_at = now
        session.save(update_fields=["state_version", "last_active_at"])
        entry = entry or StateEntry(user=user, session=session, key=key)
        entry.value, entry.version, entry.updated_at = value, session.state_version, now
        entry.expires_at = now + timedelta(seconds=ttl_seconds) if ttl_seconds else None
        entry.save(force_insert=entry._state.adding)
        audit(actor=actor, action="state.put", target=session, entry=str(entry.id))
    return entry


def delete_state(*, actor: Actor, entry_id: UUID) -> None:
    actor.require_write(shared=False)
    with tenant_scope(actor.tenant_id):
        lock_owner(get_state_entry(actor, entry_id).user_id)
        entry = get_state_entry(actor, entry_id)
        audit(actor=actor, action="state.deleted", target=entry.session, entry=str(entry.id))
        entry.delete()


def _screened(key: str, value: Any) -> Any:
    if len(json.dumps(value, ensure_ascii=False).encode(errors="replace")) > LARGEST_VALUE_BYTES:
        raise Invalid(f"A value may be at most {LARGEST_VALUE_BYTES:,} bytes of JSON.", field="value")
    # Under its key, since a key such as "password" is all that gives a secret away.
    [(screened_key, screened)] = screen_json({key: value}).items()
    if screened_key != key:
        raise Invalid(
            "A key is kept as it is, so it must hold no secret, personal data or invisible character.", field="key"
        )
    return screened
