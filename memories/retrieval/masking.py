"""Old words follow their fact: which parts of a message must not be served, and the text without them.

Masks are worked out when a message is read, so they hold the moment a fact ends, and `as_of` can lift them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import F, Func, Q, TextField, Value
from django.db.models.functions import Lower, StrIndex
from django.db.models.lookups import GreaterThan
from django.utils import timezone

from memories.digests import digest
from memories.language.echoes import Fact, blank_recalled, find_by_length
from memories.language.scripts import is_chinese
from memories.language.terms import terms
from memories.language.values import value_text
from memories.models import (
    MAY_BE_STALE,
    STANDING,
    Evidence,
    Fingerprint,
    Kind,
    MemoryRecord,
    Message,
    Relation,
    Role,
    Status,
)

MARKERS = {
    "outdated": ("[outdated]", "[已过时]"),
    "removed": ("[removed]", "[已删除]"),
    "pending": ("[awaiting review]", "[待审核]"),
}
# An agent can repeat a removed fact for as long as its own window holds it.
ECHO_WINDOW = timedelta(days=1)
MOST_FACTS_CHECKED = 200


class Mask(NamedTuple):
    start: int
    end: int
    reason: str


class Masked(NamedTuple):
    text: str
    masked: bool
    empty: bool  # nothing worth serving is left


def masked_text(text: str, masks: Sequence[Mask], start: int = 0, end: int | None = None) -> Masked:
    """`text[start:end]` with a marker for each mask, and without any recalled context that was sent back."""
    end = len(text) if end is None else end
    text = blank_recalled(text)
    chinese = is_chinese(text[start:end])
    kept: list[str] = []
    parts: list[str] = []
    at = start
    for mask in sorted(masks):
        if mask.end <= at or mask.start >= end:
            continue
        if mask.start >= at or not parts:
            kept.append(text[at : mask.start])
            parts += [kept[-1], MARKERS[mask.reason][chinese]]
        at = mask.end
    rest = text[at:end]
    return Masked("".join([*parts, rest]).strip(), bool(parts), bool(parts) and not terms(" ".join([*kept, rest])))


def masks_for(message_ids: Iterable[UUID], *, as_of: datetime | None = None) -> dict[UUID, list[Mask]]:
    return masks_of(list(Message.objects.filter(id__in=list(message_ids))), as_of=as_of)


def masks_of(messages: Sequence[Message], *, as_of: datetime | None = None) -> dict[UUID, list[Mask]]:
    """The masks of one user's messages."""
    masks: dict[UUID, list[Mask]] = defaultdict(list)
    if not messages:
        return masks
    at = as_of or timezone.now()
    for message_id, mask in (*_own_words(messages, at), *_stale_echoes(messages, at), *_removed_echoes(messages)):
        masks[message_id].append(mask)
    return masks


def fact_of(record: MemoryRecord) -> Fact:
    return Fact(record.content, value_text(record.value), f"{record.entity} {record.key}")


def _why_masked(record: MemoryRecord, at: datetime) -> str | None:
    if record.status in (Status.DELETED, Status.REJECTED):
        return "removed"
    # A plan whose day has passed was still truly planned, and its message bears the date.
    if record.merged or (record.kind == Kind.EVENT and record.status != Status.SUPERSEDED):
        return "pending" if record.status == Status.PENDING else None
    if any(end is not None and end <= at for end in (record.valid_to, record.expires_at)):
        return "outdated"
    return "pending" if record.status == Status.PENDING else None


def _own_words(messages: Sequence[Message], at: datetime) -> Iterator[tuple[UUID, Mask]]:
    spans = (
        Evidence.objects.filter(message__in=messages)
        .exclude(relation=Relation.SUPPORTS, memory__status__in=STANDING, memory__expires_at=None)
        .select_related("memory")
    )
    for span in spans:
        if reason := "removed" if span.relation == Relation.CORRECTED else _why_masked(span.memory, at):
            yield span.message_id, Mask(span.start, span.end, reason)


def _owned_or_shared(messages: Sequence[Message]) -> Q:
    return Q(user=messages[0].user_id) | Q(user=None)


def _stale_echoes(messages: Sequence[Message], at: datetime) -> Iterator[tuple[UUID, Mask]]:
    said = Value("\n".join(message.content for message in messages).lower())
    value = Lower(Func(F("value"), template="%(expressions)s #>> '{}'", output_field=TextField()))
    suspects = (
        MemoryRecord.objects.filter(MAY_BE_STALE, _owned_or_shared(messages), merged=False, negated=False)
        .filter(Q(value__isnull=True) | Q(GreaterThan(StrIndex(said, value), 0)))
        .filter(Q(status__in=[Status.SUPERSEDED, Status.PENDING]) | Q(expires_at__lte=at))
        .exclude(status__in=[Status.DELETED, Status.REJECTED])
        .order_by("-id")
    )
    for record in suspects[:MOST_FACTS_CHECKED]:
        if reason := _why_masked(record, at):
            for message, start, end in unclaimed_echoes(record, messages, removed=False, at=at):
                yield message.id, Mask(start, end, reason)


def _removed_echoes(messages: Sequence[Message]) -> Iterator[tuple[UUID, Mask]]:
    """Echoes that came after a removal, or that were imported again. Earlier ones were marked at the time."""
    prints = Fingerprint.objects.filter(_owned_or_shared(messages), value_length__gt=0).order_by("-id")
    by_length: dict[int, dict[str, Fingerprint]] = defaultdict(dict)
    for fingerprint in prints[:MOST_FACTS_CHECKED]:
        by_length[fingerprint.value_length].setdefault(fingerprint.value_digest, fingerprint)
    for message in messages:
        for length, known in by_length.items():
            wanted = {value for value, fingerprint in known.items() if _may_echo(message, fingerprint)}
            if not wanted:
                continue
            for start, end in find_by_length(message.content, length, lambda text: digest(text) in wanted):  # noqa: B023
                if not _holders(message, message.content[start : start + length], timezone.now()):
                    yield message.id, Mask(start, end, "removed")


def _may_echo(message: Message, fingerprint: Fingerprint) -> bool:
    if message.role != Role.USER:
        return message.created_at <= fingerprint.removed_at + ECHO_WINDOW
    return fingerprint.user_id is not None and message.created_at <= fingerprint.removed_at < message.received_at


def _holders(message: Message, value: str, at: datetime) -> list[MemoryRecord]:
    """The records that held at that time and speak of this value: for their sake it may be said."""
    held = MemoryRecord.objects.filter(
        _owned_or_shared([message]), status__in=[*STANDING, Status.SUPERSEDED], content__icontains=value
    )
    held = held.exclude(Q(valid_to__lte=at) | Q(expires_at__lte=at) | Q(kind=Kind.SUMMARY) | Q(merged=True))
    return list(held[:MOST_FACTS_CHECKED])


def unclaimed_echoes(
    record: MemoryRecord, messages: Sequence[Message], *, removed: bool, at: datetime | None = None
) -> Iterator[tuple[Message, int, int]]:
    """Where messages repeat a record, other than on behalf of a record that holds.

    The user's own mention of a value needs a cue from the fact ("I live in Porto", not "Porto has fine bridges"),
    unless they had the fact removed or say it in the same breath as the change.
    """
    fact = fact_of(record)
    found = [(message, span) for message in messages if (span := fact.echoes(message.content, needs_cue=False))]
    if not found:
        return
    holders = _holders(found[0][0], fact.value or record.content, at or timezone.now())
    holders = [holder for holder in holders if holder.id != record.id]
    if any(holder.slot == record.slot and not holder.negated for holder in holders if _same_value(holder, fact)):
        return
    others = [holder for holder in holders if holder.slot != record.slot]
    claimed = Evidence.objects.filter(message__in=[message for message, _ in found], relation=Relation.SUPPORTS)
    spans = list(claimed.filter(memory__in=[record.id, record.superseded_by_id, *(holder.id for holder in holders)]))
    holder_ids = {holder.id for holder in holders}
    for message, echoes in found:
        if record.user_id and message.namespace_id != record.namespace_id:
            continue
        own = [span for span in spans if span.message_id == message.id]
        about_it = any(span.memory_id not in holder_ids for span in own)
        if not about_it and _needs_cue(record, message, removed=removed, ambiguous=bool(holders)):
            echoes = fact.echoes(message.content, needs_cue=True)
        if not about_it and _is_rather_about(message, others, fact):
            continue
        for start, end in echoes:
            if not any(span.memory_id in holder_ids and span.start <= start < span.end for span in own):
                yield message, start, end


def _same_value(record: MemoryRecord, fact: Fact) -> bool:
    return value_text(record.value).lower() == fact.value.lower()


def _needs_cue(record: MemoryRecord, message: Message, *, removed: bool, ambiguous: bool) -> bool:
    if ambiguous:
        return True
    if removed:
        return False
    while_it_was_believed = record.stated_at <= message.created_at <= record.updated_at + ECHO_WINDOW
    return message.role == Role.USER or not while_it_was_believed


def _is_rather_about(message: Message, others: Sequence[MemoryRecord], fact: Fact) -> bool:
    """With a sister who lives in Porto, "your sister's flat in Porto" is no echo of the user's own old home."""
    said = set(terms(message.content))
    return any(
        (fact_of(other).cues - fact.cues) & said and not (fact.cues - fact_of(other).cues) & said for other in others
    )
