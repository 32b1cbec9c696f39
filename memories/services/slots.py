"""Where a record sits, and what sits there already."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.db.models import F, Q, QuerySet

from memories.digests import digest
from memories.language.values import normal_entity, normal_key, normal_sentence, normal_value
from memories.models import STANDING, Evidence, Fingerprint, KeyRule, MemoryRecord, MemoryScope, Relation, Status
from memories.rules.reconcile import Claim, Reason, Slot
from memories.services.screening import held_for
from tenants.models import Namespace
from tenants.rights import trust

ENDED = (Status.SUPERSEDED, Status.EXPIRED, Status.DELETED)
# Enough to place a late arrival, while a counter that changes every minute stays cheap to write.
RECENT_HISTORY = 50


def comparable_value(record: MemoryRecord) -> str:
    if not record.key:
        return normal_sentence(record.content)
    if record.value is None:
        return "" if record.negated else normal_sentence(record.content)
    return normal_value(record.value, multi=record.multi)


def assign_seat(record: MemoryRecord) -> None:
    """A statement with no key is a slot of its own, so that saying it again corroborates it."""
    session = record.session_id if record.scope == MemoryScope.SESSION else ""
    subject = normal_key(record.key) if record.key else f"\1{comparable_value(record)}"
    record.slot = digest(session, normal_entity(record.entity), subject)
    record.seat = digest(record.slot, comparable_value(record)) if record.multi else record.slot


def fingerprint_of(record: MemoryRecord) -> str:
    return digest(record.namespace_id, record.slot, comparable_value(record), record.negated)


def is_many_valued(namespace: Namespace, key: str, *, if_new: bool) -> bool:
    """The first write of a key settles this for its namespace."""
    key_digest = digest(normal_key(key))
    rule = KeyRule.objects.filter(namespace=namespace, digest=key_digest).values_list("multi", flat=True)
    if (multi := rule.first()) is not None:
        return multi
    KeyRule.objects.bulk_create([KeyRule(namespace=namespace, digest=key_digest, multi=if_new)], ignore_conflicts=True)
    return rule.get()


def claim_of(record: MemoryRecord, also_said_at: tuple[datetime, ...] = ()) -> Claim:
    return Claim(
        id=record.id,
        value=comparable_value(record),
        trust=trust(record.source),
        said_at=(record.stated_at, record.last_confirmed_at, *also_said_at),
        negated=record.negated,
        hedged=record.hedged,
        safety=record.safety,
        overruled_at=record.overruled_at,
    )


def slot_mates(record: MemoryRecord) -> QuerySet[MemoryRecord]:
    mates = MemoryRecord.objects.filter(user=record.user_id, namespace=record.namespace_id, slot=record.slot)
    return mates.exclude(id=record.id)


def periods_in_seat(record: MemoryRecord) -> QuerySet[MemoryRecord]:
    """The other records that have held its seat for some time, or hold it now."""
    held = slot_mates(record).filter(seat=record.seat, status__in=[*STANDING, *ENDED])
    return held.filter(Q(valid_to=None) | Q(valid_to__gt=F("valid_from")))


def live_mates(record: MemoryRecord) -> list[MemoryRecord]:
    """The standing and pending records that this one could repeat or contradict."""
    mates = slot_mates(record).filter(status__in=[*STANDING, Status.PENDING])
    if record.multi and not record.negated:
        mates = mates.filter(Q(seat=record.seat) | Q(seat=digest(record.slot, "")))
    return list(mates)


def find_clash(record: MemoryRecord, now: datetime) -> MemoryRecord | None:
    """Another entity's record with the same value, where the namespace wants that key's values unique."""
    key = normal_key(record.key)
    if record.negated or key not in map(normal_key, record.namespace.unique_keys):
        return None
    others = MemoryRecord.objects.filter(
        user=record.user_id, namespace=record.namespace_id, status__in=STANDING, negated=False
    ).exclude(Q(slot=record.slot) | Q(key="") | Q(expires_at__lte=now))
    value = comparable_value(record)
    return next((old for old in others if normal_key(old.key) == key and comparable_value(old) == value), None)


@dataclass(frozen=True)
class LoadedSlot:
    slot: Slot
    records: dict[UUID, MemoryRecord]


def load_slot(new: MemoryRecord, live: list[MemoryRecord], now: datetime) -> LoadedSlot:
    history = slot_mates(new).filter(seat=new.seat, status__in=ENDED, merged=False).order_by("-last_confirmed_at")
    ended = list(history[:RECENT_HISTORY])
    removal = (
        Fingerprint.objects.filter(user=new.user_id, digest=fingerprint_of(new))
        .select_related("memory")
        .order_by("removed_at")
        .last()
    )
    clash = find_clash(new, now)
    others = [*live, *ended, *filter(None, [clash, removal.memory if removal else None])]
    records = {record.id: record for record in reversed(others)}
    heard = _heard_at_the_same_time(new, list(records))

    def claims(mates: list[MemoryRecord], *statuses: str) -> tuple[Claim, ...]:
        return tuple(claim_of(mate, heard[mate.id]) for mate in mates if mate.status in statuses)

    # A record that never held, such as the denial of another value, can be replayed but outdates nothing.
    counted = [old for old in ended if old.valid_to != old.valid_from or old.stated_at == new.stated_at]
    slot = Slot(
        multi=new.multi,
        standing=claims(live, *STANDING),
        pending=claims(live, Status.PENDING),
        ended=claims(counted, *ENDED),
        removed=replace(claim_of(removal.memory), said_at=(removal.removed_at,)) if removal else None,
        clash=claim_of(clash) if clash else None,
        needs_approval=new.namespace.requires_approval,
        personal_data=Reason(f"holds_{category}") if (category := held_for(new)) else None,
    )
    return LoadedSlot(slot, records)


def _heard_at_the_same_time(new: MemoryRecord, ids: list[UUID]) -> dict[UUID, tuple[datetime, ...]]:
    """The records that already rest on a message of this very moment: for them the statement is a replay."""
    heard: dict[UUID, tuple[datetime, ...]] = defaultdict(tuple)
    spans = Evidence.objects.filter(memory__in=ids, relation=Relation.SUPPORTS, message__created_at=new.stated_at)
    heard.update((memory_id, (new.stated_at,)) for memory_id in spans.values_list("memory", flat=True))
    return heard
