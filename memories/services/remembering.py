"""A statement that a caller writes directly, rather than one found in a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from memories.language.builtin import read_statement
from memories.language.extraction import Candidate
from memories.language.keys import KEYS
from memories.language.values import is_safety_key, normal_key
from memories.models import Job, JobKind, JobStatus, Kind, MemoryRecord, MemoryScope, Session, Status
from memories.monitoring.reporting import count_decisions, linked_job
from memories.monitoring.spans import span
from memories.retrieval.records import visible_memories
from memories.rules.belief import STARTING_CONFIDENCE
from memories.services.changes import changing
from memories.services.opting_out import lock_user_to_store
from memories.services.proposals import adopt_slot
from memories.services.reconciliation import Reconciled, reconcile
from memories.services.screening import (
    require_something_left,
    screen_json,
    screen_reviewable,
    screen_statement,
    screen_text,
)
from memories.services.sessions import session_for_write
from memories.services.slots import is_many_valued
from memories.services.validity import begun_by
from memories.stopwatch import Stopwatch
from tenants.actors import Actor
from tenants.errors import Invalid
from tenants.models import EndUser, Namespace
from tenants.rights import Source
from tenants.scope import tenant_scope
from tenants.services.limits import spend_quota
from tenants.services.namespaces import namespace_for_write


@dataclass(frozen=True, kw_only=True)
class Statement:
    """None leaves a choice to the extractor, the namespace or the source."""

    content: str
    user_id: str | None = None
    shared: bool = False
    namespace: str | None = None
    scope: str = MemoryScope.USER
    session_id: str | None = None
    agent_id: str | None = None
    run_id: str | None = None
    kind: str | None = None
    entity: str = ""
    key: str = ""
    value: Any = None
    negated: bool | None = None
    multi: bool | None = None
    source: str | None = None
    confidence: float | None = None
    importance: float | None = None
    safety: bool = False
    pinned: bool = False
    stated_at: datetime | None = None
    valid_from: datetime | None = None
    expires_at: datetime | None = None
    tags: Sequence[str] = ()
    metadata: dict[str, Any] = field(default_factory=dict)
    derived_from: Sequence[UUID] = ()


@span("remember")
def remember(*, actor: Actor, statement: Statement) -> Reconciled:
    _check(actor, statement)
    watch = Stopwatch()
    with tenant_scope(actor.tenant_id):
        user = None if statement.user_id is None else lock_user_to_store(actor=actor, user_id=statement.user_id)
        spend_quota(actor, 1)
        with changing(actor, user.id if user else None) as changes, watch.stage("reconcile"):
            record = _draft(actor, statement, user, changes.now)
            result = reconcile(changes, record, parents=_parents(actor, statement, user))
        job = Job(
            user=user,
            namespace=record.namespace,
            kind=JobKind.MEMORY,
            status=JobStatus.COMPLETED,
            actor_name=actor.name,
            ceiling=actor.ceiling,
            decisions=[result.as_decision()],
            timings=watch.timings,
            finished_at=timezone.now(),
        )
        linked_job(job).save(force_insert=True)
        count_decisions(job)
    return result


def _check(actor: Actor, statement: Statement) -> None:
    if statement.shared == (statement.user_id is not None):
        raise Invalid("Name one owner: a user_id, or shared set to true.", field="user_id")
    actor.require_write(shared=statement.shared, source=statement.source)
    if statement.shared and statement.session_id:
        raise Invalid("Shared knowledge belongs to no user's session.", field="session_id")
    if statement.scope == MemoryScope.SESSION and not statement.session_id:
        raise Invalid("A memory with the scope 'session' needs its session_id.", field="session_id")
    if statement.kind == Kind.ITEM:
        raise Invalid("Store items are written through the store.", field="kind")
    if statement.multi and not statement.key:
        raise Invalid("Only a key can be many-valued.", field="multi")


def _draft(actor: Actor, statement: Statement, user: EndUser | None, now: datetime) -> MemoryRecord:
    content, value = screen_statement(statement.content, statement.key or statement.entity, statement.value)
    if not content.strip():
        raise Invalid("There is no text to remember.", field="content")
    require_something_left(statement.content, statement.key, statement.value)
    session, namespace = _place(actor, statement, user)
    source = statement.source or actor.capped(Source.USER)
    record = MemoryRecord(
        user=user,
        namespace=namespace,
        scope=statement.scope,
        session=session,
        agent_id=statement.agent_id or (session.agent_id if session else ""),
        run_id=statement.run_id or "",
        content=content,
        tags=[screen_text(tag) for tag in statement.tags],
        metadata=screen_json(statement.metadata),
        entity=screen_reviewable(statement.entity),
        key=screen_reviewable(statement.key),
        value=value,
        negated=bool(statement.negated),
        source=source,
        confidence=STARTING_CONFIDENCE[source] if statement.confidence is None else statement.confidence,
        pinned=statement.pinned,
        stated_at=statement.stated_at or now,
        expires_at=statement.expires_at,
    )
    if statement.valid_from:
        record.valid_from = begun_by(statement.valid_from, now=now)
    if record.key:
        _take_named_slot(record, statement.multi)
    elif reading := _reading(record, statement):
        adopt_slot(record, reading)
        record.kind, record.importance = reading.kind, reading.importance
    record.kind = statement.kind or record.kind
    record.importance = record.importance if statement.importance is None else statement.importance
    record.safety |= statement.safety
    return record


def _place(actor: Actor, statement: Statement, user: EndUser | None) -> tuple[Session | None, Namespace]:
    if user is None or not statement.session_id:
        return None, namespace_for_write(actor=actor, name=statement.namespace)
    session = session_for_write(
        actor=actor,
        user=user,
        session_id=statement.session_id,
        namespace=statement.namespace,
        agent_id=statement.agent_id,
    )
    return session, session.namespace


def _take_named_slot(record: MemoryRecord, multi: bool | None) -> None:
    record.multi = is_many_valued(record.namespace, record.key, if_new=bool(multi))
    if multi is not None and multi != record.multi:
        fixed = "many-valued" if record.multi else "single-valued"
        raise Invalid(f"This key is {fixed} in its namespace, as its first write settled.", field="multi")
    known = KEYS.get(normal_key(record.key))
    record.safety = is_safety_key(record.key) or bool(known and known.safety)


def _reading(record: MemoryRecord, statement: Statement) -> Candidate | None:
    """The slot that free text names by itself, unless the caller has begun to describe another."""
    if record.value is not None or statement.negated is not None or statement.kind == Kind.SUMMARY:
        return None
    return read_statement(record.content, sent_at=record.stated_at)


def _parents(actor: Actor, statement: Statement, user: EndUser | None) -> list[MemoryRecord]:
    if not statement.derived_from:
        return []
    found = visible_memories(actor).filter(id__in=statement.derived_from).exclude(status=Status.DELETED)
    parents = [parent for parent in found if user is None or parent.user_id in (None, user.id)]
    if missing := set(statement.derived_from) - {parent.id for parent in parents}:
        raise Invalid(f"There is no memory {min(missing)} for this owner to build on.", field="derived_from")
    return parents
