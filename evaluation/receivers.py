"""The lower apps cannot import this one, so they signal. A receiver only calls a service."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.dispatch import receiver

from compliance.erasure.targets import Target
from compliance.models import Erasure
from compliance.signals import erasure_previewed, erasure_purging, erasure_requested
from evaluation.services import forgetting
from memories.services.trace_scrubbing import words_removed


@receiver(words_removed)
def _on_removal(owner_id: UUID | None, message_ids: Collection[UUID], memory_id: UUID | None, **_: Any) -> None:
    forgetting.forget_words(owner_id=owner_id, message_ids=message_ids, memory_id=memory_id)


@receiver(erasure_previewed)
def _on_preview(doomed: Mapping[str, Sequence[UUID]], **_: Any) -> dict[str, int]:
    return forgetting.count_cases(doomed=doomed)


@receiver(erasure_requested)
def _on_erasure(target: Target, doomed: Mapping[str, Sequence[UUID]], **_: Any) -> dict[str, int]:
    return forgetting.erase_cases(target=target, doomed=doomed)


@receiver(erasure_purging)
def _on_purge(erasure: Erasure, **_: Any) -> None:
    forgetting.remove_copies(erasure=erasure)
