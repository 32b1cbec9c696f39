"""Putting and deleting items."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from memories.models import Kind, MemoryRecord, Status
from memories.monitoring.reporting import count_writes
from memories.monitoring.spans import span
from memories.retrieval.store.items import Store, seat_of
from memories.services.changes import Changes, changing
from memories.services.opting_out import lock_user_to_store
from memories.services.queue import flag_dependants
from memories.services.removal import delete
from memories.services.store.admission import admit, require_no_approval
from memories.services.transitions import expire_overdue
from tenants.actors import Actor
from tenants.errors import Invalid
from tenants.models import EndUser, Namespace, new_id
from tenants.rights import Source
from tenants.scope import tenant_scope
from tenants.services.holds import hold_on
from tenants.services.limits import spend_quota
from tenants.services.namespaces import namespace_for_write
from tenants.services.owners import find_user, lock_known_users, lock_owner


@dataclass(frozen=True, kw_only=True)
class Write:
    labels: Sequence[str]
    key: str
    value: Any  # None deletes
    search_text: str | None = None  # None: all the value's words
    ttl_seconds: float | None = None


@dataclass(frozen=True)
class _Admitted:
    labels: list[str]
    key: str
    content: str | None
    metadata: dict[str, Any]


@span("store write")
def write_items(*, actor: Actor, store: Store, writes: Sequence[Write]) -> list[UUID]:
    """All of them or none, and of two to one item the later. Returns the users whose items were written."""
    for write in writes:
        actor.require_write(shared=store.user_of(write.labels) is None)
    with tenant_scope(actor.tenant_id):
        namespace = namespace_for_write(actor=actor, name=store.namespace)
        require_no_approval(actor, namespace)
        spend_quota(actor, sum(write.value is not None for write in writes))
        by_user: dict[str | None, dict[str, _Admitted]] = {}
        for number, write in enumerate(writes):
            item = _admitted(store, write, number)
            by_user.setdefault(store.user_of(write.labels), {})[seat_of(item.labels, item.key)] = item
        # As in an import: known users are locked by id, and new ones made by name. Shared knowledge comes last.
        if len(by_user) > 1:
            lock_known_users(by_user.keys() - {None})
        owners: dict[str | None, EndUser | None] = {}
        for user_id in sorted(name for name in by_user if name is not None):
            if any(item.content is not None for item in by_user[user_id].values()):
                owners[user_id] = lock_user_to_store(actor=actor, user_id=user_id)
            elif user := find_user(actor=actor, user_id=user_id):
                owners[user_id] = user
        if None in by_user:
            lock_owner(None)
            owners[None] = None
        for name, user in owners.items():
            with changing(actor, user.id if user else None) as changes:
                _apply(changes, user, namespace, by_user[name])
    count_writes(actor.tenant_id, ("item_deleted" if write.value is None else "item_put" for write in writes))
    return [user.id for user in owners.values() if user]


def _admitted(store: Store, write: Write, number: int) -> _Admitted:
    labels = store.stored_labels(write.labels)
    if write.value is None:
        return _Admitted(labels, write.key, None, {})
    try:
        content, text = admit(labels=labels, key=write.key, value=write.value, search_text=write.search_text)
    except Invalid as refusal:
        refusal.field = f"writes[{number}].{refusal.field}"
        raise
    return _Admitted(labels, write.key, content, {"search_text": text, "ttl_seconds": write.ttl_seconds})


def _apply(changes: Changes, user: EndUser | None, namespace: Namespace, items: dict[str, _Admitted]) -> None:
    stored = MemoryRecord.objects.filter(user=user, namespace=namespace, slot__in=items, status=Status.ACTIVE)
    standing = {record.seat: record for record in expire_overdue(changes, list(stored))}
    held = bool(standing and hold_on(user))
    for seat, item in items.items():
        if record := standing.get(seat):
            changes.actor.require_write(shared=user is None, source=record.source)
            if held and record.content != item.content:
                _keep_copy(changes, record)
        if item.content is not None:
            _put(changes, record or _new_record(changes, user, namespace, seat), namespace, item)
        elif record:
            delete(changes, record)


def _new_record(changes: Changes, user: EndUser | None, namespace: Namespace, seat: str) -> MemoryRecord:
    return MemoryRecord(
        user=user,
        namespace=namespace,
        kind=Kind.ITEM,
        slot=seat,
        seat=seat,
        revision=0,
        confidence=1,
        compared=True,
        created_at=changes.now,
        valid_from=changes.now,
    )


def _put(changes: Changes, record: MemoryRecord, namespace: Namespace, item: _Admitted) -> None:
    assert item.content is not None
    replaces = bool(record.revision) and record.content != item.content
    record.tags, record.key, record.content, record.metadata = item.labels, item.key, item.content, item.metadata
    record.source = changes.actor.capped(Source.USER)
    record.stated_at = record.last_confirmed_at = changes.now
    seconds = item.metadata["ttl_seconds"] or namespace.ttl_seconds
    record.expires_at = changes.now + timedelta(seconds=seconds) if seconds else None
    record.revision += 1
    changes.save(record, "created" if record.revision == 1 else "corrected", revision=record.revision)
    if replaces:
        flag_dependants(changes, record, "parent_corrected")


def _keep_copy(changes: Changes, record: MemoryRecord) -> None:
    """Under a legal hold the agent goes on, and what it replaces or deletes is kept until the hold is lifted."""
    kept = copy.copy(record)
    kept.id, kept._state.adding = new_id(), True
    kept.status, kept.superseded_by_id = Status.SUPERSEDED, record.id
    kept.valid_from, kept.valid_to = record.stated_at, changes.now
    changes.save(kept, "superseded", by=str(record.id))
