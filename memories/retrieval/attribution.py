"""Tells the echoes of one record from the same words said of another."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta

from django.utils import timezone

from memories.language.echoes import Fact
from memories.language.terms import terms
from memories.language.values import value_text
from memories.models import MemoryRecord, Message, Role
from memories.retrieval.mask_sources import Holder, holders_of, supporting_spans

# An agent can repeat a removed fact for as long as its own window holds it.
ECHO_WINDOW = timedelta(days=1)


def fact_of(record: MemoryRecord | Holder) -> Fact:
    return Fact(record.content, value_text(record.value), f"{record.entity} {record.key}")


def unclaimed_echoes(
    record: MemoryRecord,
    messages: Sequence[Message],
    *,
    removed: bool,
    at: datetime | None = None,
    find_holders: Callable[..., list[Holder]] = holders_of,
) -> Iterator[tuple[Message, int, int]]:
    """Where messages repeat a record, other than on behalf of a record that holds.

    The user's own mention of a value needs a cue from the fact ("I live in Porto", not "Porto has fine bridges"),
    unless they had the fact removed or say it in the same breath as the change.
    """
    fact = fact_of(record)
    found = [(message, span) for message in messages if (span := fact.echoes(message.content, needs_cue=False))]
    if not found:
        return
    owner_id, at = found[0][0].user_id, at or timezone.now()
    holders = find_holders(fact.value or record.content, owner_id=owner_id, at=at)
    holders = [holder for holder in holders if holder.id != record.id]
    if any(holder.slot == record.slot and not holder.negated for holder in holders if _same_value(holder, fact)):
        return
    others = [holder for holder in holders if holder.slot != record.slot]
    alike = [] if fact.value else find_holders(*fact.cues, owner_id=owner_id, at=at)
    holder_ids = {holder.id for holder in holders}
    spans = supporting_spans([message for message, _ in found], [record.id, record.superseded_by_id, *holder_ids])
    for message, echoes in found:
        # A context draws on every namespace, so the assistant repeats a fact outside its own.
        elsewhere = record.user_id is not None and message.namespace_id != record.namespace_id
        if elsewhere and not (message.role == Role.ASSISTANT and _while_believed(record, message)):
            continue
        own = [span for span in spans if span.message_id == message.id]
        about_it = any(span.memory_id not in holder_ids for span in own)
        if not about_it and _needs_cue(record, message, removed=removed, ambiguous=bool(holders) or elsewhere):
            echoes = fact.echoes(message.content, needs_cue=True)
        if not about_it and _is_rather_about(message, others, fact):
            continue
        for start, end in echoes:
            claimed = any(span.memory_id in holder_ids and span.start <= start < span.end for span in own)
            if not claimed and not _restates_another(message.content[start:end], fact, alike):
                yield message, start, end


def _same_value(record: Holder, fact: Fact) -> bool:
    return value_text(record.value).lower() == fact.value.lower()


def _needs_cue(record: MemoryRecord, message: Message, *, removed: bool, ambiguous: bool) -> bool:
    if ambiguous:
        return True
    if removed:
        return False
    return message.role == Role.USER or not _while_believed(record, message)


def _while_believed(record: MemoryRecord, message: Message) -> bool:
    return record.stated_at <= message.created_at <= record.updated_at + ECHO_WINDOW


def _is_rather_about(message: Message, others: Sequence[Holder], fact: Fact) -> bool:
    """With a sister who lives in Porto, "your sister's flat in Porto" is no echo of the user's own old home."""
    said = set(terms(message.content))
    return any(
        (fact_of(other).cues - fact.cues) & said and not (fact.cues - fact_of(other).cues) & said for other in others
    )


def _restates_another(sentence: str, fact: Fact, alike: Sequence[Holder]) -> bool:
    """With no value to tell by, "Your editor is Emacs" is close to "Editor is Vim", but closer to what replaced it."""
    said = set(terms(sentence))
    for other in (Fact(holder.content) for holder in alike if not holder.negated):
        tells_apart = (other.cues - fact.cues) & said and not (fact.cues - other.cues) & said
        if tells_apart and other.echoes(sentence, needs_cue=False):
            return True
    return False
