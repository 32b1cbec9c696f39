"""What belongs in every prompt, whatever is asked: the profile, standing instructions and open doubts."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from memories.language.keys import KEYS
from memories.models import Evidence, Kind, MemoryRecord, MemoryScope, Session, Status, has_status
from memories.retrieval.records import DISPUTES, open_conflicts, visible_memories, with_review_flags
from tenants.actors import Actor

MOST_STANDING = 60
MOST_DOUBTS = 3
PROFILE_KEYS = [name for name, key in KEYS.items() if key.profile]


def standing_memories(
    actor: Actor, user_id: UUID | None, session: Session | None, namespace_ids: Collection[UUID] | None, now: datetime
) -> list[MemoryRecord]:
    in_scope = Q(scope=MemoryScope.USER) | Q(session=session) if session else Q(scope=MemoryScope.USER)
    records = visible_memories(actor).filter(has_status(Status.ACTIVE, now), in_scope, Q(user=user_id) | Q(user=None))
    if namespace_ids is not None:
        records = records.filter(namespace__in=namespace_ids)
    profile = list(
        with_review_flags(records.filter(_is_standing())).order_by("-safety", "-importance", "-id")[:MOST_STANDING]
    )
    return [*profile, *(record for record in _doubted(records, user_id) if record not in profile)]


def _is_standing() -> Q:
    named_speaker = Exists(Evidence.objects.filter(memory=OuterRef("id"), message__name=OuterRef("entity")))
    about_the_user = Q(user__isnull=False, negated=False) & (Q(entity__in=["", "user"]) | Q(named_speaker))
    always = Q(kind=Kind.INSTRUCTION) | Q(pinned=True)
    return always | ((Q(key__in=PROFILE_KEYS) | Q(safety=True)) & about_the_user)


def _doubted(records: QuerySet[MemoryRecord], user_id: UUID | None) -> list[MemoryRecord]:
    if user_id is None:
        return []
    items = (
        open_conflicts().filter(user=user_id).order_by("-id").values_list("type", "memory", "existing")[:MOST_STANDING]
    )
    ids = [existing if type in DISPUTES else memory for type, memory, existing in items]
    return (
        list(with_review_flags(records.filter(id__in=ids)).order_by("-disputed", "-importance")[:MOST_DOUBTS])
        if ids
        else []
    )
