"""Removal and erasure reach saved cases, scratch copies, and the words that failed results quote."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import F, Q
from django.dispatch import receiver

from compliance.erasure.purging import count_deleted
from compliance.erasure.targets import Target
from compliance.models import Erasure, ErasureScope
from compliance.signals import erasure_previewed, erasure_purging, erasure_requested
from evaluation.measuring import scratch
from evaluation.models import Case, Result
from memories.models import MemoryRecord
from memories.services.trace_scrubbing import words_removed
from tenants.scope import current_tenant_id


@receiver(words_removed)
def forget_words(
    *, owner_id: UUID | None, message_ids: Collection[UUID], memory_id: UUID | None, **signal: Any
) -> None:
    """Any of the owner's results may quote the words, so they all keep only their scores."""
    cases = Case.objects.filter(user=owner_id) if owner_id else Case.objects.all()
    if cases.update(removals=F("removals") + 1):
        cases.filter(related_ids__overlap=[*message_ids, *([memory_id] if memory_id else [])]).delete()
        Result.objects.filter(case__in=cases).exclude(details={}).update(details={})


@receiver(erasure_requested)
def erase_cases(*, doomed: Mapping[str, Sequence[UUID]], **signal: Any) -> dict[str, int]:
    return count_deleted(Case.objects.filter(_reached_by(doomed)).delete())


@receiver(erasure_requested)
def condemn_copies(*, target: Target, doomed: Mapping[str, Sequence[UUID]], **signal: Any) -> dict[str, int]:
    tenant_id = current_tenant_id()
    if target.scope == ErasureScope.TENANT:
        scratch.condemn(scratch.of_tenant(tenant_id))
    elif MemoryRecord.objects.filter(id__in=doomed.get("memories", []), user=None).exists():
        scratch.condemn(scratch.of_people(tenant_id))  # Shared knowledge is in everyone's copy.
    elif target.owner:
        scratch.condemn(scratch.of_person(tenant_id, target.owner.id))
    return {}


@receiver(erasure_purging)
def remove_copies(*, erasure: Erasure, **signal: Any) -> None:
    scratch.remove_condemned(scratch.of_tenant(erasure.tenant_id))


@receiver(erasure_previewed)
def count_cases(*, doomed: Mapping[str, Sequence[UUID]], **signal: Any) -> dict[str, int]:
    return {"evaluation_cases": Case.objects.filter(_reached_by(doomed)).count()}


def _reached_by(doomed: Mapping[str, Sequence[UUID]]) -> Q:
    ids = [*doomed.get("memories", []), *doomed.get("messages", []), *doomed.get("sessions", [])]
    return Q(trace_id__in=doomed.get("traces", [])) | Q(related_ids__overlap=ids)
