"""Old words follow their fact: which parts of a message must not be served, and the text without them.

Masks are worked out when a message is read, so they hold the moment a fact ends, and `as_of` can lift them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from memories.digests import digest
from memories.language.echoes import Fact, blank_recalled, find_by_length
from memories.language.scripts import is_chinese
from memories.language.terms import terms
from memories.language.values import value_text
from memories.models import Fingerprint, Kind, MemoryRecord, Message, Relation, Role, Status
from memories.retrieval.mask_sources import (
    Holder,
    doubtful_spans,
    holders_of,
    removed_values,
    stale_suspects,
    supporting_spans,
)

MARKERS = {
    "outdated": ("[outdated]", "[已过时]"),
    "removed": ("[removed]", "[已删除]"),
    "pending": ("[awaiting review]", "[待审核]"),
}
# An agent can repeat a removed fact for as long as its own window holds it.
ECHO_WINDOW = timedelta(days=1)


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


def masks_of(messages: Sequence[Message], *, as_of: datetime | None = None) -> dict[UUID, list[Mask]]:
    """The masks of one user's messages."""
    masks: dict[UUID, list[Mask]] = defaultdict(list)
    if not messages:
        return masks
    at = as_of or timezone.now()
    for message_id, mask in (*_own_words(messages, at), *_stale_echoes(messages, at), *_removed_echoes(messages)):
        masks[message_id].append(mask)
    return masks


def fact_of(record: MemoryRecord | Holder) -> Fact:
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
    for span, record in doubtful_spans(messages):
        if reason := "removed" if span.relation == Relation.CORRECTED else _why_masked(record, at):
            yield span.message_id, Mask(span.start, span.end, reason)


def _stale_echoes(messages: Sequence[Message], at: datetime) -> Iterator[tuple[UUID, Mask]]:
    for record in stale_suspects(messages, at):
        if reason := _why_masked(record, at):
            for message, start, end in unclaimed_echoes(record, messages, removed=False, at=at):
                yield message.id, Mask(start, end, reason)


def _removed_echoes(messages: Sequence[Message]) -> Iterator[tuple[UUID, Mask]]:
    """Echoes that came after a removal, or that were imported again. Earlier ones were marked at the time."""
    by_length: dict[int, dict[str, Fingerprint]] = defaultdict(dict)
    for fingerprint in removed_values(messages[0].user_id):
        by_length[fingerprint.value_length].setdefault(fingerprint.value_digest, fingerprint)
    for message in messages:
        for length, known in by_length.items():
            wanted = {value for value, fingerprint in known.items() if _may_echo(message, fingerprint)}
            if not wanted:
                continue
            for start, end in find_by_length(message.content, length, lambda text: digest(text) in wanted):  # noqa: B023
                if not holders_of(message.content[start : start + length], owner_id=message.user_id, at=timezone.now()):
                    yield message.id, Mask(start, end, "removed")


def _may_echo(message: Message, fingerprint: Fingerprint) -> bool:
    if message.role != Role.USER:
        return message.created_at <= fingerprint.removed_at + ECHO_WINDOW
    return fingerprint.user_id is not None and message.created_at <= fingerprint.removed_at < message.received_at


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
    holders = holders_of(fact.value or record.content, owner_id=found[0][0].user_id, at=at or timezone.now())
    holders = [holder for holder in holders if holder.id != record.id]
    if any(holder.slot == record.slot and not holder.negated for holder in holders if _same_value(holder, fact)):
        return
    others = [holder for holder in holders if holder.slot != record.slot]
    holder_ids = {holder.id for holder in holders}
    spans = supporting_spans([message for message, _ in found], [record.id, record.superseded_by_id, *holder_ids])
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


def _same_value(record: Holder, fact: Fact) -> bool:
    return value_text(record.value).lower() == fact.value.lower()


def _needs_cue(record: MemoryRecord, message: Message, *, removed: bool, ambiguous: bool) -> bool:
    if ambiguous:
        return True
    if removed:
        return False
    while_it_was_believed = record.stated_at <= message.created_at <= record.updated_at + ECHO_WINDOW
    return message.role == Role.USER or not while_it_was_believed


def _is_rather_about(message: Message, others: Sequence[Holder], fact: Fact) -> bool:
    """With a sister who lives in Porto, "your sister's flat in Porto" is no echo of the user's own old home."""
    said = set(terms(message.content))
    return any(
        (fact_of(other).cues - fact.cues) & said and not (fact.cues - fact_of(other).cues) & said for other in others
    )
