"""Where a record sits, and what sits there already."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from django.db.models import F, Q, QuerySet

from memories.digests import digest
from memories.language.rewordings import gist
from memories.language.values import normal_entity, normal_key, normal_sentence, normal_value
from memories.models import (
    STANDING,
    Evidence,
    Fingerprint,
    KeyRule,
    Kind,
    MemoryRecord,
    MemoryScope,
    Message,
    Relation,
    Status,
)
from memories.rules.reconcile import Claim, Reason, Slot
from memories.services.screening import held_for
from tenants.models import Namespace
from tenants.rights import trust
from tenants.rows import SKIP_DUPLICATES, insert_rows
from tenants.statements import columns_of, listed, select_rows, select_values

ENDED = (Status.SUPERSEDED, Status.EXPIRED, Status.DELETED)
# Enough to place a late arrival, while a counter that changes every minute stays cheap to write.
RECENT_HISTORY = 50

_KEY_RULE = f"""SELECT multi FROM {KeyRule._meta.db_table}
    WHERE tenant_id = %(tenant)s AND namespace_id = %(namespace)s AND digest = %(digest)s"""
_HEARD_AT = f"""SELECT memory_id FROM {Evidence._meta.db_table} span
    WHERE tenant_id = %(tenant)s AND memory_id = ANY(%(ids)s) AND relation IN {listed([Relation.SUPPORTS])}
    AND (SELECT created_at FROM {Message._meta.db_table} WHERE id = span.message_id) = %(moment)s"""
_LIVE = f"status IN {listed([*STANDING, Status.PENDING])}"
_ENDED_IN_SEAT = f"seat = %(seat)s AND status IN {listed(ENDED)}"


def comparable_value(record: MemoryRecord) -> str:
    if not record.key:
        return normal_sentence(record.content)
    if record.value is None:
        return "" if record.negated else normal_sentence(record.content)
    return normal_value(record.value, multi=record.multi)


def _gist_of(record: MemoryRecord) -> str:
    """Many-valued slots seat each wording by itself, and none displaces another."""
    value = comparable_value(record)
    return gist(value, key=normal_key(record.key)) if record.key and not record.multi else value


def assign_seat(record: MemoryRecord) -> None:
    """A statement with no key is a slot of its own, so that saying it again corroborates it."""
    session = record.session_id if record.scope == MemoryScope.SESSION else ""
    subject = normal_key(record.key) if record.key else f"\1{comparable_value(record)}"
    record.slot = digest(session, normal_entity(record.entity), subject)
    record.seat = digest(record.slot, comparable_value(record)) if record.multi else record.slot


def fingerprint_of(record: MemoryRecord) -> str:
    return digest(record.namespace_id, record.slot, _gist_of(record), record.negated)


def fingerprints_matching(record: MemoryRecord) -> list[str]:
    """A stored fingerprint may be of the exact wording, and cannot be recomputed once the text is gone."""
    return [fingerprint_of(record), digest(record.namespace_id, record.slot, comparable_value(record), record.negated)]


def is_many_valued(namespace: Namespace, key: str, *, if_new: bool) -> bool:
    """The first write of a key settles this for its namespace."""
    key_digest = digest(normal_key(key))
    while not (rules := select_values(_KEY_RULE, namespace=namespace.id, digest=key_digest)):
        insert_rows([KeyRule(namespace=namespace, digest=key_digest, multi=if_new)], SKIP_DUPLICATES)
    return bool(rules[0][0])


def claim_of(record: MemoryRecord, also_said_at: tuple[datetime, ...] = ()) -> Claim:
    return Claim(
        id=record.id,
        value=comparable_value(record),
        gist=_gist_of(record),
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
    if record.multi and not record.negated:
        return _mates(record, f"{_LIVE} AND seat IN (%(seat)s, %(any_value)s)", any_value=digest(record.slot, ""))
    return _mates(record, _LIVE)


def overlapped_periods(record: MemoryRecord) -> list[MemoryRecord]:
    """The ended periods of its seat that reach into its own."""
    overlap = """valid_to > valid_from AND valid_to > %(start)s
        AND valid_from < coalesce(%(end)s::timestamptz, 'infinity')"""
    return _mates(record, f"{_ENDED_IN_SEAT} AND {overlap}", start=record.valid_from, end=record.valid_to)


def _mates(record: MemoryRecord, condition: str, **values: object) -> list[MemoryRecord]:
    """`slot_mates`, written out for the reads that every statement makes."""
    sql = f"""SELECT {columns_of(MemoryRecord)} FROM {MemoryRecord._meta.db_table}
        WHERE tenant_id = %(tenant)s AND {_same_owner(record)} AND namespace_id = %(namespace)s AND slot = %(slot)s
        AND id <> %(id)s AND {condition}"""
    place = {"user": record.user_id, "namespace": record.namespace_id, "slot": record.slot, "seat": record.seat}
    return select_rows(MemoryRecord, sql, id=record.id, **place, **values)


def _same_owner(record: MemoryRecord) -> str:
    return "user_id = %(user)s" if record.user_id else "user_id IS NULL"


def _last_removal(record: MemoryRecord) -> Fingerprint | None:
    sql = f"""SELECT {columns_of(Fingerprint)} FROM {Fingerprint._meta.db_table}
        WHERE tenant_id = %(tenant)s AND {_same_owner(record)} AND digest IN (%(gist)s, %(wording)s)
        ORDER BY removed_at DESC LIMIT 1"""
    of_gist, of_wording = fingerprints_matching(record)
    return next(iter(select_rows(Fingerprint, sql, user=record.user_id, gist=of_gist, wording=of_wording)), None)


def find_clash(record: MemoryRecord, now: datetime) -> MemoryRecord | None:
    """Another entity's record with the same value, where the namespace wants that key's values unique."""
    key = normal_key(record.key)
    if record.negated or key not in map(normal_key, record.namespace.unique_keys):
        return None
    others = MemoryRecord.objects.filter(
        user=record.user_id, namespace=record.namespace_id, status__in=STANDING, negated=False
    ).exclude(Q(slot=record.slot) | Q(key="") | Q(expires_at__lte=now) | Q(kind=Kind.ITEM))
    value = comparable_value(record)
    return next((old for old in others if normal_key(old.key) == key and comparable_value(old) == value), None)


@dataclass(frozen=True)
class LoadedSlot:
    slot: Slot
    records: dict[UUID, MemoryRecord]


def load_slot(new: MemoryRecord, live: list[MemoryRecord], now: datetime) -> LoadedSlot:
    ended = _mates(new, f"{_ENDED_IN_SEAT} AND NOT merged ORDER BY last_confirmed_at DESC LIMIT {RECENT_HISTORY}")
    removal = _last_removal(new)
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
    spans = select_values(_HEARD_AT, ids=ids, moment=new.stated_at) if ids else []
    heard.update((memory_id, (new.stated_at,)) for (memory_id,) in spans)
    return heard
