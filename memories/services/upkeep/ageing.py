"""Expiry, decay, the cap per person and requests to reconfirm. Pinned and safety facts never fade."""

from contextlib import suppress
from datetime import timedelta
from functools import partial

from django.db.models import Count, Exists, F, OuterRef, QuerySet
from django.utils import timezone

from memories.models import EXPIRABLE, Conflict, ConflictType, Kind, MemoryRecord, MemoryScope, Status, has_status
from memories.rules.belief import FADED_IMPORTANCE, decay_step, decayed
from memories.services.changes import Changes, changing
from memories.services.curation import archive
from memories.services.queue import open_conflict
from memories.services.transitions import expire_overdue
from memories.services.upkeep.batches import BATCH, by_owner, namespaces_with
from tenants.actors import Actor
from tenants.errors import OwnerGone
from tenants.models import Namespace
from tenants.rights import Source
from tenants.scope import tenant_scope

# An import of old conversations should neither flood the queue nor be questioned while it is still arriving.
MOST_OPEN_RECONFIRMATIONS = 5
SETTLING_TIME = timedelta(days=1)


def _active(namespace: Namespace) -> QuerySet[MemoryRecord]:
    statements = MemoryRecord.objects.exclude(kind=Kind.ITEM)
    return statements.filter(has_status(Status.ACTIVE, timezone.now()), namespace=namespace)


def expire_due(actor: Actor) -> int:
    return by_owner(
        actor, MemoryRecord.objects.filter(status__in=EXPIRABLE, expires_at__lte=timezone.now()), expire_overdue
    )


def decay(actor: Actor) -> int:
    done = 0
    for namespace, days in namespaces_with(actor, "half_life_days"):
        half_life = timedelta(days=days)
        due = _active(namespace).filter(
            pinned=False, safety=False, decayed_at__lte=timezone.now() - decay_step(half_life)
        )
        done += by_owner(actor, due, partial(_fade, half_life=half_life))
    return done


def _fade(changes: Changes, records: list[MemoryRecord], *, half_life: timedelta) -> None:
    for record in records:
        elapsed, record.decayed_at = changes.now - record.decayed_at, changes.now
        record.confidence = decayed(record.confidence, elapsed=elapsed, half_life=half_life)
        record.importance = decayed(record.importance, elapsed=elapsed, half_life=half_life)
        last_wanted = max(record.created_at, record.last_confirmed_at, record.last_accessed_at or record.created_at)
        if record.importance < FADED_IMPORTANCE and changes.now - last_wanted >= half_life:
            archive(changes, record, "faded")
        else:
            changes.reweigh(record)


def enforce_caps(actor: Actor) -> int:
    done = 0
    for namespace, cap in namespaces_with(actor, "max_memories_per_user"):
        fadeable = _active(namespace).filter(pinned=False, safety=False)
        with tenant_scope(actor.tenant_id):
            sizes = (
                _active(namespace).filter(user__in=fadeable.values("user")).values("user").annotate(size=Count("id"))
            )
            over = list(sizes.filter(size__gt=cap, user__erased_at=None).values_list("user", flat=True)[:BATCH])
        for user_id in over:
            with suppress(OwnerGone), changing(actor, user_id) as changes:
                excess = max(0, _active(namespace).filter(user=user_id).count() - cap)
                weakest = fadeable.filter(user=user_id).order_by(F("importance") * F("confidence"), "last_confirmed_at")
                for record in weakest[: min(excess, BATCH)]:
                    archive(changes, record, "over_cap")
                    done += 1
    return done


def request_reconfirmations(actor: Actor) -> int:
    """Ask about what a person has not mentioned for long. Events stay true, and a system of record is not asked."""
    asked = Conflict.objects.filter(type=ConflictType.RECONFIRMATION, resolved_at=None)
    busy = asked.values("user").annotate(open=Count("id")).filter(open__gte=MOST_OPEN_RECONFIRMATIONS).values("user")

    def ask(changes: Changes, records: list[MemoryRecord]) -> None:
        room = MOST_OPEN_RECONFIRMATIONS - asked.filter(user__in=[record.user_id for record in records[:1]]).count()
        for record in records[: max(0, room)]:
            open_conflict(changes, record, ConflictType.RECONFIRMATION, "long_unmentioned")

    done, now = 0, timezone.now()
    for namespace, days in namespaces_with(actor, "reconfirm_after_days"):
        due = (
            _active(namespace)
            .filter(kind__in=[Kind.FACT, Kind.PREFERENCE], scope=MemoryScope.USER, pinned=False, user__isnull=False)
            .filter(last_confirmed_at__lte=now - timedelta(days=days), created_at__lte=now - SETTLING_TIME)
            .exclude(source=Source.SYSTEM)
            .exclude(Exists(asked.filter(memory=OuterRef("id"))))
            .exclude(user__in=busy)
        )
        done += by_owner(actor, due.order_by("-importance", "id"), ask)
    return done
