"""Old words follow their fact: which parts of a message must not be served, and the text without them.

Masks are worked out when a message is read, so they hold the moment a fact ends, and `as_of` can lift them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from memories.digests import digest
from memories.language.echoes import Offsets, Text, blank_recalled, find_by_length
from memories.language.scripts import is_chinese
from memories.language.terms import has_terms
from memories.language.values import value_text
from memories.models import Fingerprint, Kind, MemoryRecord, Message, Relation, Role, Status
from memories.retrieval.attribution import ECHO_WINDOW, unclaimed_echoes
from memories.retrieval.mask_sources import doubtful_spans, holders_of, removed_values, stale_suspects
from memories.retrieval.withholding import withheld_spans

MARKERS = {
    "outdated": ("[outdated]", "[已过时]"),
    "removed": ("[removed]", "[已删除]"),
    "pending": ("[awaiting review]", "[待审核]"),
    "held": ("[awaiting review]", "[待审核]"),
}


class Mask(NamedTuple):
    start: int
    end: int
    reason: str
    memory_id: UUID | None = None


class Masked(NamedTuple):
    text: str
    masked: bool
    empty: bool  # nothing worth serving is left


def masked_text(text: str, masks: Sequence[Mask], start: int = 0, end: int | None = None) -> Masked:
    """`text[start:end]` with a marker for each mask, and without any recalled context that was sent back."""
    end = len(text) if end is None else end
    text = blank_recalled(text)
    chinese = bool(masks) and is_chinese(text[start:end])
    kept: list[str] = []
    parts: list[str] = []
    at = start
    for mask in sorted(masks, key=lambda mask: mask[:3]):
        if mask.end <= at or mask.start >= end:
            continue
        if mask.start >= at or not parts:
            kept.append(text[at : mask.start])
            parts += [kept[-1], MARKERS[mask.reason][chinese]]
        at = mask.end
    rest = text[at:end]
    return Masked("".join([*parts, rest]).strip(), bool(parts), bool(parts) and not has_terms(" ".join([*kept, rest])))


def masks_of(
    messages: Sequence[Message],
    *,
    as_of: datetime | None = None,
    stale_echoes: bool = True,
    served: Iterable[tuple[UUID, int, int]] | None = None,
) -> dict[UUID, list[Mask]]:
    """Echoes of outdated and pending facts are the costly ones to find.

    A caller that shows only some stretches of the messages names them in `served`. The masks then hold for those alone.
    """
    masks: dict[UUID, list[Mask]] = defaultdict(list)
    at = as_of or timezone.now()
    stretches: dict[UUID, list[Offsets]] = defaultdict(list)
    for message_id, start, end in served or ():
        stretches[message_id].append((start, end))
    for owner_id in {message.user_id for message in messages}:
        own = [message for message in messages if message.user_id == owner_id]
        for message_id, mask in (*_own_words(own, at), *_removed_echoes(own)):
            masks[message_id].append(mask)
        if stale_echoes:
            exposed = {message.id: _exposed(message, stretches[message.id], masks[message.id]) for message in own}
            suspects = (
                stale_suspects(exposed, owner_id=owner_id, at=at) if has_terms(" ".join(exposed.values())) else []
            )
            for suspect, message_id, start, end in unclaimed_echoes(suspects, own, removed=False, at=at, among=exposed):
                masks[message_id].append(Mask(start, end, "pending" if suspect.pending else "outdated", suspect.id))
        for message_id, start, end in withheld_spans(own):
            masks[message_id].append(Mask(start, end, "held"))
    return masks


def _exposed(message: Message, stretches: Sequence[Offsets], masks: Sequence[Mask]) -> str:
    """In lower case, the words in which a stale value could still show."""
    text, at = message.content, 0
    parts: list[str] = []
    for start, end in sorted((mask.start, mask.end) for mask in masks if not message.held):
        if end > at:
            parts += [text[at:start], " " * len(text[max(start, at) : end])]
            at = end
    text = "".join([*parts, text[at:]])
    return ("\n".join(text[start:end] for start, end in stretches) or text).lower()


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
        reason = "removed" if span.relation == Relation.CORRECTED else _why_masked(record, at)
        if reason and not (reason == "outdated" and _is_true_denial(record, at)):
            yield span.message_id, Mask(span.start, span.end, reason, record.id)


def _is_true_denial(record: MemoryRecord, at: datetime) -> bool:
    """With a home in Porto, "I don't live in Paris" takes no seat, and is true until Paris takes it."""
    denies_one_value = record.negated and not record.multi and record.value is not None
    if not (denies_one_value and record.user_id and record.status == Status.SUPERSEDED):
        return False
    holders = holders_of(value_text(record.value), owner_id=record.user_id, at=at)
    never_held = record.valid_to == record.valid_from
    return never_held and not any(holder.slot == record.slot and not holder.negated for holder in holders)


def _removed_echoes(messages: Sequence[Message]) -> Iterator[tuple[UUID, Mask]]:
    """Echoes that came after a removal, or that were imported again. Earlier ones were marked at the time."""
    fingerprints = echoable_removals(messages)
    for message in messages:
        for mask in removed_in(message.content, message, fingerprints):
            yield message.id, mask


def echoable_removals(messages: Sequence[Message]) -> list[Fingerprint]:
    """The removed values that one user's messages may echo."""
    return removed_values(messages[0].user_id, since=min(message.created_at for message in messages) - ECHO_WINDOW)


def removed_in(
    text: str, message: Message, fingerprints: Sequence[Fingerprint], doomed: Collection[UUID] = ()
) -> Iterator[Mask]:
    """Where this part of a message holds a value that was removed, and that no record holds, the `doomed` aside."""
    by_length: dict[int, dict[str, UUID]] = defaultdict(dict)
    for fingerprint in fingerprints:
        if _may_echo(message, fingerprint):
            by_length[fingerprint.value_length][fingerprint.value_digest] = fingerprint.memory_id
    for length, known in by_length.items():
        for start, end in find_by_length(text, length, lambda words: digest(words) in known):  # noqa: B023
            value = text[start : start + length]
            holders = [h for h in holders_of(value, owner_id=message.user_id, at=timezone.now()) if h.id not in doomed]
            if not any(Text(holder.fact.content).find(value) for holder in holders):  # "portobello" is no "Porto".
                yield Mask(start, end, "removed", known[digest(value.lower())])


def _may_echo(message: Message, fingerprint: Fingerprint) -> bool:
    if message.role != Role.USER:
        return message.created_at <= fingerprint.removed_at + ECHO_WINDOW
    return fingerprint.user_id is not None and message.created_at <= fingerprint.removed_at < message.received_at
