"""The first step of an erasure. Once it commits, no read finds what is being erased."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from compliance import ledger
from compliance.erasure.purging import count_deleted, purge
from compliance.erasure.targets import Target, doomed_ids, owned_rows
from compliance.export.expiry import count_reached, remove_reached
from compliance.importing.erasing import drop_waiting_rows
from compliance.models import Erasure, ErasureScope
from compliance.signals import erasure_previewed, erasure_requested
from memories.models import MemoryRecord, Message, Revision, SearchEntry, Session, Status, Trace
from memories.services.changes import changing
from memories.services.indexing import forget_entries
from memories.services.operations import begin
from memories.services.removal import delete, remember_erased
from memories.services.upkeep.retention import drop_messages
from tenants.actors import Actor
from tenants.models import ApiKey, EndUser, Tenant
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.holds import hold_on, require_no_hold
from tenants.services.owners import exclude_personal_changes, lock_with_shared


@dataclass(frozen=True)
class Preview:
    counts: dict[str, int]
    blocked: str | None  # why it would be refused


def preview(target: Target) -> Preview:
    counts = Counter({name: rows.count() for name, rows in owned_rows(target.scope, target.id).items()})
    doomed = doomed_ids(target)
    counts.update({name: len(ids) for name, ids in doomed.items()})
    counts |= count_reached(target=target, doomed=doomed)
    for _, found in erasure_previewed.send(Erasure, target=target, doomed=doomed):
        counts |= Counter(found)
    return Preview(dict(sorted((+counts).items())), hold_on(target.owner, anyone=target.scope == ErasureScope.TENANT))


def request_erasure(*, actor: Actor, target: Target, wake_worker: bool = True) -> Erasure:
    """`find_target` has checked the actor."""
    with tenant_scope(actor.tenant_id):
        lock_with_shared(target.owner.id if target.owner else None)
        require_no_hold(target.owner, anyone=target.scope == ErasureScope.TENANT)
        erasure = Erasure(scope=target.scope, subject=target.subject, target_id=target.id)
        take_effect(actor=actor, erasure=erasure, target=target, wake_worker=wake_worker)
        # Last, so that only a failed commit can leave an entry for an erasure that did not happen.
        ledger.append(
            ledger.Entry(
                id=str(erasure.id),
                tenant_id=str(actor.tenant_id),
                scope=str(target.scope),
                subject=target.subject,
                target_id=str(target.id) if target.id else None,
                at=erasure.created_at.isoformat(),
            )
        )
    return erasure


def take_effect(*, actor: Actor, erasure: Erasure, target: Target, wake_worker: bool) -> None:
    """Remove what has to be looked for, and cut off the rest for the job to purge.

    Call `lock_with_shared` first, or what is being built on the target just now would be missed.
    """
    if target.scope == ErasureScope.SESSION and target.id:
        list(Session.objects.filter(id=target.id).select_for_update())  # waits for the traces that are being stored
    doomed = doomed_ids(target)
    counts = _remove(actor, target, doomed)
    counts.update(remove_reached(target=target, doomed=doomed))
    counts.update(drop_waiting_rows(target=target))
    for _, found in erasure_requested.send(Erasure, target=target, doomed=doomed):
        counts.update(found)
    now = timezone.now()
    if target.scope == ErasureScope.TENANT:
        Tenant.objects.filter(id=actor.tenant_id).update(erased_at=now)
    elif target.scope == ErasureScope.USER and target.id:
        EndUser.objects.filter(id=target.id).update(external_id=None, erased_at=now)
        ApiKey.objects.filter(user=target.id, revoked_at=None).update(revoked_at=now)
    erasure.doomed = {name: [str(each) for each in ids] for name, ids in doomed.items() if ids}
    erasure.counts = dict(+counts)
    begin(actor=actor, operation=erasure, perform=purge, wake_worker=wake_worker)
    audit(actor=actor, action="erasure.requested", target=erasure, scope=str(target.scope))


def _remove(actor: Actor, target: Target, doomed: Mapping[str, Sequence[UUID]]) -> Counter[str]:
    records = MemoryRecord.objects.filter(id__in=doomed.get("memories", [])).exclude(status=Status.DELETED)
    if records.filter(user=None).exists():
        exclude_personal_changes()  # Anyone's traces may quote shared knowledge.
    counts = Counter(
        memories=records.count(),
        revisions=Revision.objects.filter(memory__in=records).count(),
        vectors_and_keywords=SearchEntry.objects.filter(memory__in=records).count(),
    )
    counts += count_deleted(Trace.objects.filter(id__in=doomed.get("traces", [])).delete())
    for owner_id in [target.owner.id, None] if target.owner else [None]:
        owned = records.filter(user=owner_id)
        if owned.exists() or (owner_id and doomed.get("messages")):
            with changing(actor, owner_id) as changes:
                # A blank record with a keyed fingerprint stays, so that the statement is not learned again.
                for record_id in list(owned.values_list("id", flat=True)):
                    for record in owned.filter(id=record_id):
                        delete(changes, record)
                forget_entries(owner_id=owner_id)
                if owner_id:
                    messages = list(Message.objects.filter(id__in=doomed.get("messages", [])))
                    if target.scope == ErasureScope.MEMORY and target.id:
                        remember_erased(messages, memory_id=target.id)
                    counts += count_deleted(drop_messages(changes, messages))
    # A fact that was also said elsewhere stays, without what it took over from this session's messages.
    MemoryRecord.objects.filter(session__in=doomed.get("sessions", [])).update(metadata={}, run_id="")
    counts += count_deleted(Session.objects.filter(id__in=doomed.get("sessions", [])).delete())
    return counts
