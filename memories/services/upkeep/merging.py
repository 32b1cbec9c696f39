"""Near-duplicates that no slot could catch. Vectors find the suspects, and their words decide."""

from django.db.models import Exists, OuterRef
from django.utils import timezone
from pgvector.django import CosineDistance

from memories.language.duplicates import says_all_of
from memories.models import Conflict, Kind, MemoryRecord, SearchEntry, Status, has_status
from memories.services.changes import Changes
from memories.services.entries import STORE_SESSION
from memories.services.transitions import merge
from memories.services.upkeep.batches import by_owner
from tenants.actors import Actor
from tenants.rights import trust

FARTHEST_DUPLICATE = 0.2
NEIGHBOURS = 3
ALIKE_IN = ("namespace_id", "scope", "entity", "negated", "expires_at")


def merge_duplicates(actor: Actor) -> int:
    has_vector = Exists(SearchEntry.objects.filter(memory=OuterRef("id")).exclude(model=""))
    due = MemoryRecord.objects.filter(has_status(Status.ACTIVE, timezone.now()), has_vector, compared=False)
    return by_owner(actor, due.order_by("id"), _compare)


def _compare(changes: Changes, records: list[MemoryRecord]) -> None:
    MemoryRecord.objects.filter(id__in=[record.id for record in records]).update(compared=True)
    # A slot already keeps its values apart, so one of a pair must be free text.
    has_free_text = MemoryRecord.objects.filter(user__in=[r.user_id for r in records[:1]], key="").exists()
    for record in records:
        if record.user_id and not has_free_text:
            return
        record.refresh_from_db()
        if record.status == Status.ACTIVE and record.kind != Kind.SUMMARY:
            _merge_with_nearest(changes, record)


def _merge_with_nearest(changes: Changes, record: MemoryRecord) -> None:
    entry = SearchEntry.objects.get(memory=record)
    others = (
        SearchEntry.objects.filter(user=record.user_id, status=Status.ACTIVE, model=entry.model)
        .exclude(id=entry.id)
        .exclude(session_key=STORE_SESSION)
    )
    others = others if not record.key else others.filter(memory__key="")
    nearest = others.annotate(distance=CosineDistance("vector", entry.vector)).filter(distance__lte=FARTHEST_DUPLICATE)
    for other in MemoryRecord.objects.filter(id__in=nearest.order_by("distance").values("memory")[:NEIGHBOURS]):
        for kept, duplicate in ((other, record), (record, other)):
            if _can_stand_for(kept, duplicate):
                _absorb(changes, kept, duplicate)
                return


def _can_stand_for(kept: MemoryRecord, duplicate: MemoryRecord) -> bool:
    return (
        not duplicate.key
        and duplicate.status == kept.status == Status.ACTIVE
        and all(getattr(kept, name) == getattr(duplicate, name) for name in ALIKE_IN)
        and (kept.scope != "session" or kept.session_id == duplicate.session_id)
        and trust(kept.source) >= trust(duplicate.source)
        and all(kept.metadata.get(name, value) == value for name, value in duplicate.metadata.items())
        and says_all_of(kept.content, duplicate.content)
        and not Conflict.objects.filter(memory=duplicate, resolved_at=None).exists()
    )


def _absorb(changes: Changes, kept: MemoryRecord, duplicate: MemoryRecord) -> None:
    merge(changes, duplicate, into=kept)
    for name in ("confidence", "importance", "last_confirmed_at", "pinned", "safety"):
        setattr(kept, name, max(getattr(kept, name), getattr(duplicate, name)))
    kept.valid_from = min(kept.valid_from, duplicate.valid_from)
    kept.access_count += duplicate.access_count
    kept.tags, kept.metadata = list(dict.fromkeys([*kept.tags, *duplicate.tags])), duplicate.metadata | kept.metadata
    changes.save(kept, "absorbed", duplicate=str(duplicate.id))
