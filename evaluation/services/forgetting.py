"""Removal and erasure reach saved cases, and the words that failed results quote."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import F, Q
from django.dispatch import receiver

from compliance.erasure.purging import count_deleted
from compliance.signals import erasure_previewed, erasure_requested
from evaluation.models import Case, Result
from memories.services.trace_scrubbing import words_removed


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


@receiver(erasure_previewed)
def count_cases(*, doomed: Mapping[str, Sequence[UUID]], **signal: Any) -> dict[str, int]:
    return {"evaluation_cases": Case.objects.filter(_reached_by(doomed)).count()}


def _reached_by(doomed: Mapping[str, Sequence[UUID]]) -> Q:
    ids = [*doomed.get("memories", []), *doomed.get("messages", []), *doomed.get("sessions", [])]
    return Q(trace_id__in=doomed.get("traces", [])) | Q(related_ids__overlap=ids)
