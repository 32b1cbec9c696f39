"""What an erasure is aimed at, and which rows that reaches."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from compliance.inventory import STORES
from compliance.models import ErasureScope
from memories.digests import digest
from memories.models import (
    Derivation,
    Evidence,
    Fingerprint,
    Job,
    Kind,
    MemoryRecord,
    Message,
    Relation,
    Session,
    Status,
    Trace,
)
from memories.retrieval.records import visible_memories
from memories.retrieval.tool_calls import calls_repeat
from memories.services.removal import draft_fingerprint, echoes_of
from tenants.actors import Actor
from tenants.errors import Forbidden, Invalid, NotFound
from tenants.models import EndUser, Tenant
from tenants.rights import Scope
from tenants.services.owners import find_user

Rows = dict[str, QuerySet[Any]]


@dataclass(frozen=True)
class Target:
    scope: str
    id: UUID | None
    owner: EndUser | None = None
    subject: str = ""


def subject_of(user_id: str) -> str:
    return digest("erased", user_id)


def require_eraser(actor: Actor) -> None:
    actor.require(Scope.ERASE)
    if actor.namespace_ids is not None:
        raise Forbidden("Erasure reaches every namespace, so it needs access to them all.")


def find_target(
    actor: Actor,
    *,
    user_id: str | None = None,
    session_id: str | None = None,
    memory_id: UUID | None = None,
    tenant: str | None = None,
) -> Target:
    require_eraser(actor)
    if [user_id, memory_id, tenant].count(None) != 2 or (session_id and user_id is None):
        raise Invalid(
            "Name one of: a user_id (with or without a session_id), a memory_id, the tenant.", field="user_id"
        )
    if tenant is not None:
        return _whole_tenant(actor, tenant)
    if memory_id is not None:
        return _one_memory(actor, memory_id)
    assert user_id is not None
    user = find_user(actor=actor, user_id=user_id)
    if not session_id:
        return Target(ErasureScope.USER, user.id if user else None, user, subject_of(user_id))
    session = Session.objects.filter(user=user, external_id=session_id).first()
    if session is None:
        raise NotFound("This user has no such session.", field="session_id")
    return Target(ErasureScope.SESSION, session.id, user, subject_of(user_id))


def _whole_tenant(actor: Actor, slug: str) -> Target:
    actor.require(Scope.MANAGE)
    if actor.bound_user_id:
        raise Forbidden("A key that is bound to one user cannot erase the tenant.")
    if not Tenant.objects.filter(id=actor.tenant_id, slug=slug).exists():
        raise Invalid("To erase the whole tenant, give its slug exactly.", field="tenant")
    return Target(ErasureScope.TENANT, actor.tenant_id)


def _one_memory(actor: Actor, memory_id: UUID) -> Target:
    # A deleted memory counts: its evidence is masked, not gone.
    record = visible_memories(actor).filter(id=memory_id).select_related("user").first()
    if record is None:
        raise NotFound("There is no such memory.", field="memory_id")
    if record.user is None and actor.bound_user_id:
        raise Forbidden("A key that is bound to one user cannot erase shared knowledge.")
    subject = subject_of(record.user.external_id or "") if record.user else ""
    return Target(ErasureScope.MEMORY, record.id, record.user, subject)


def owned_rows(scope: str, target_id: UUID | None) -> Rows:
    """All of a person's or a tenant's rows by store, dependants first."""
    if scope == ErasureScope.TENANT:
        rows = {store.name: store.of_tenant() for store in reversed(STORES) if not store.outlives_tenant}
        # The erasure's own job has to see it through.
        erasing = {"payload__model": "compliance.Erasure"}
        rows["jobs"] = rows["jobs"].exclude(id__in=Job.objects.filter(**erasing))
        rows["jobs_owed"] = rows["jobs_owed"].exclude(job__in=Job.objects.filter(**erasing))
        return rows
    if scope == ErasureScope.USER and target_id:
        return {store.name: store.of_user(target_id) for store in reversed(STORES) if store.owner}
    return {}


def doomed_ids(target: Target) -> dict[str, list[UUID]]:
    """The rows that an erasure reaches other than through their owner."""
    owner_id = target.owner.id if target.owner else None
    if target.scope == ErasureScope.TENANT or target.id is None:
        return {}
    if target.scope == ErasureScope.USER:
        links = Derivation.objects.filter(parent__user=owner_id, user=None)
        return {"memories": _with_dependants(links.values_list("child", flat=True), None)}
    sessions: list[UUID] = []
    if target.scope == ErasureScope.SESSION:
        sessions, messages = [target.id], _ids(Message.objects.filter(session=target.id))
        memories = _with_dependants(_resting_on(target.id), owner_id)
    else:
        memories = _with_dependants([target.id], owner_id)
        messages = _saying(memories)
    traces = _traces(owner_id, memories, messages, sessions)
    return {"memories": memories, "messages": messages, "sessions": sessions, "traces": traces}


def _ids(rows: QuerySet[Any]) -> list[UUID]:
    return list(rows.values_list("id", flat=True))


def _resting_on(session_id: UUID) -> list[UUID]:
    """A fact that was also said in another session has evidence of its own there, and stays."""
    supports = Evidence.objects.filter(relation=Relation.SUPPORTS)
    born_here = Q(session=session_id) | Q(id__in=supports.filter(message__session=session_id).values("memory"))
    elsewhere = Exists(supports.filter(memory=OuterRef("id")).exclude(message__session=session_id))
    return _ids(MemoryRecord.objects.filter(born_here).exclude(elsewhere))


def _with_dependants(ids: Iterable[UUID], owner_id: UUID | None) -> list[UUID]:
    """With their duplicates and all that derives from them. Another person's records are only flagged."""
    found: set[UUID] = set()
    fresh = set(ids)
    while fresh:
        found |= fresh
        next_ones = Q(parent_links__parent__in=fresh) | Q(superseded_by__in=fresh, merged=True)
        fresh = set(_ids(MemoryRecord.objects.filter(next_ones, Q(user=owner_id) | Q(user=None)))) - found
    return sorted(found)


def _saying(memory_ids: list[UUID]) -> list[UUID]:
    records = MemoryRecord.objects.filter(id__in=memory_ids, user__isnull=False, summarises_session=False)
    said = set(Evidence.objects.filter(memory__in=records).values_list("message", flat=True))
    echoed = (span.message_id for record in records.exclude(status=Status.DELETED) for span in echoes_of(record))
    return sorted(said.union(echoed, _calling_with(records, memory_ids)))


def _calling_with(records: QuerySet[MemoryRecord], doomed: list[UUID]) -> list[UUID]:
    """The messages whose tool calls have these records' values among their arguments."""
    now = timezone.now()
    values = [
        draft_fingerprint(record, now) for record in records.exclude(status=Status.DELETED).exclude(kind=Kind.ITEM)
    ]
    values = [each for each in (*values, *Fingerprint.objects.filter(memory__in=records)) if each.value_length]
    calling = Message.objects.filter(user__in={each.user_id for each in values}).exclude(tool_calls=[])
    return [message.id for message in calling if calls_repeat(message, values, doomed=doomed)]


def _traces(owner_id: UUID | None, memories: list[UUID], messages: list[UUID], sessions: list[UUID]) -> list[UUID]:
    """The question that found a fact tends to hold its words."""
    drew_on = Q(memory_ids__overlap=memories) | Q(message_ids__overlap=messages) | Q(session__in=sessions)
    for name in Session.objects.filter(id__in=sessions).values_list("external_id", flat=True):
        drew_on |= Q(options__session_id=name)
    traces = Trace.objects.filter(user=owner_id)
    wanted = {str(message_id) for message_id in messages}
    searched = (id for id, served in traces.values_list("id", "served") if any(i["id"] in wanted for i in served))
    return sorted({*_ids(traces.filter(drew_on)), *searched})
