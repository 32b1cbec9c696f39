"""Removal and erasure reach saved cases, scratch copies, and the words that failed results quote."""

from collections.abc import Collection, Mapping, Sequence
from uuid import UUID

from django.db.models import F, Q

from compliance.erasure.purging import count_deleted
from compliance.erasure.targets import Target
from compliance.models import Erasure, ErasureScope
from evaluation.measuring import scratch
from evaluation.models import Case, Result
from memories.models import MemoryRecord
from tenants.scope import current_tenant_id


def forget_words(*, owner_id: UUID | None, message_ids: Collection[UUID], memory_id: UUID | None) -> None:
    """Any of the owner's results may quote the words, so they all keep only their scores."""
    cases = Case.objects.filter(user=owner_id) if owner_id else Case.objects.all()
    if cases.update(removals=F("removals") + 1):
        cases.filter(related_ids__overlap=[*message_ids, *([memory_id] if memory_id else [])]).delete()
        Result.objects.filter(case__in=cases).exclude(details={}).update(details={})


def erase_cases(*, target: Target, doomed: Mapping[str, Sequence[UUID]]) -> dict[str, int]:
    counts = count_deleted(Case.objects.filter(_reached_by(doomed)).delete())
    _condemn_copies(target, doomed)
    return counts


def _condemn_copies(target: Target, doomed: Mapping[str, Sequence[UUID]]) -> None:
    tenant_id = current_tenant_id()
    if target.scope == ErasureScope.TENANT:
        scratch.condemn(scratch.of_tenant(tenant_id))
    elif MemoryRecord.objects.filter(id__in=doomed.get("memories", []), user=None).exists():
        scratch.condemn(scratch.of_people(tenant_id))  # Shared knowledge is in everyone's copy.
    elif target.owner:
        scratch.condemn(scratch.of_person(tenant_id, target.owner.id))


def remove_copies(*, erasure: Erasure) -> None:
    scratch.remove_condemned(scratch.of_tenant(erasure.tenant_id))


def count_cases(*, doomed: Mapping[str, Sequence[UUID]]) -> dict[str, int]:
    return {"evaluation_cases": Case.objects.filter(_reached_by(doomed)).count()}


def _reached_by(doomed: Mapping[str, Sequence[UUID]]) -> Q:
    ids = [*doomed.get("memories", []), *doomed.get("messages", []), *doomed.get("sessions", [])]
    return Q(trace_id__in=doomed.get("traces", [])) | Q(related_ids__overlap=ids)
