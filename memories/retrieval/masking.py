"""Old words follow their fact: which parts of a message must not be served, and the text without them.

Masks are worked out when a message is read, so they hold the moment a fact ends, and `as_of` can lift them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from memories.language.echoes import Offsets, blank_recalled
from memories.language.scripts import is_chinese
from memories.language.terms import has_terms
from memories.language.values import value_text
from memories.models import Message
from memories.retrieval.attribution import unclaimed_echoes
from memories.retrieval.mask_sources import DoubtfulSpan, doubtful_spans, holders_of, stale_suspects
from memories.retrieval.removed_echoes import echoable_removals, removed_in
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
            for message_id, mask in _stale_echoes(own, exposed, at):
                masks[message_id].append(mask)
        for message_id, start, end in withheld_spans(own):
            masks[message_id].append(Mask(start, end, "held"))
    return masks


def _own_words(messages: Sequence[Message], at: datetime) -> Iterator[tuple[UUID, Mask]]:
    for span in doubtful_spans(messages, at=at):
        if not _is_true_denial(span, messages[0].user_id, at):
            yield span.message_id, Mask(span.start, span.end, span.reason, span.memory_id)


def _is_true_denial(span: DoubtfulSpan, owner_id: UUID, at: datetime) -> bool:
    """With a home in Porto, "I don't live in Paris" takes no seat, and is true until Paris takes it."""
    if span.reason != "outdated" or span.denied_value is None:
        return False
    holders = holders_of(value_text(span.denied_value), owner_id=owner_id, at=at)
    return not any(holder.slot == span.slot and not holder.negated for holder in holders)


def _removed_echoes(messages: Sequence[Message]) -> Iterator[tuple[UUID, Mask]]:
    fingerprints = echoable_removals(messages)
    for message in messages:
        for start, end, memory_id in removed_in(message.content, message, fingerprints):
            yield message.id, Mask(start, end, "removed", memory_id)


def _stale_echoes(
    messages: Sequence[Message], exposed: Mapping[UUID, str], at: datetime
) -> Iterator[tuple[UUID, Mask]]:
    if has_terms(" ".join(exposed.values())):
        suspects = stale_suspects(exposed, owner_id=messages[0].user_id, at=at)
        for suspect, message_id, start, end in unclaimed_echoes(
            suspects, messages, removed=False, at=at, among=exposed
        ):
            yield message_id, Mask(start, end, "pending" if suspect.pending else "outdated", suspect.id)


def _exposed(message: Message, stretches: Sequence[Offsets], masks: Sequence[Mask]) -> str:
    """In lower case, the words in which a stale value could still show."""
    characters = list(message.content)
    for start, end, *_ in () if message.held else masks:
        characters[start:end] = " " * len(characters[start:end])
    text = "".join(characters)
    return ("\n".join(text[start:end] for start, end in stretches) or text).lower()
