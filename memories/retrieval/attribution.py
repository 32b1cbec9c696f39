"""Tells the echoes of one record from the same words said of another."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple
from uuid import UUID

from memories.language.echoes import Fact, Offsets, Text
from memories.models import Message, Role
from memories.retrieval.mask_sources import Holder, Span, Suspect, holders_of, supporting_spans

# An agent can repeat a removed fact for as long as its own window holds it.
ECHO_WINDOW = timedelta(days=1)


class Echo(NamedTuple):
    suspect: Suspect
    message_id: UUID
    start: int
    end: int


class _Heard(NamedTuple):
    message: Message
    text: Text
    echoes: list[Offsets]


def unclaimed_echoes(
    suspects: Sequence[Suspect],
    messages: Sequence[Message],
    *,
    removed: bool,
    at: datetime,
    among: Mapping[UUID, str] | None = None,
) -> Iterator[Echo]:
    """Where one user's messages repeat these statements, other than on behalf of a record that holds.

    The user's own mention of a value needs a cue from the fact ("I live in Porto", not "Porto has fine bridges"),
    unless they had the fact removed or say it in the same breath as the change. It takes two queries at most.
    With `among`, a value is sought in a message only if it is in that lower-case part of it.
    """
    texts = [(m, Text(m.content), among[m.id] if among else m.content.lower()) for m in messages]
    holding_value = cache(lambda value: [(message, text) for message, text, part in texts if value in part])
    found = [(each, heard) for each in suspects if (heard := _hear(each.fact, holding_value(each.fact.value.lower())))]
    if not found:
        return
    facts = {suspect.fact for suspect, _ in found}
    wanted = {words for fact in facts for words in ([fact.value] if fact.value else [fact.content, *fact.cues])}
    holding = [(each.fact.content.lower(), each) for each in holders_of(*wanted, owner_id=messages[0].user_id, at=at)]
    spans: dict[UUID, list[Span]] = defaultdict(list)
    for span in supporting_spans({each.message.id for _, heard in found for each in heard}):
        spans[span.message_id].append(span)
    for suspect, heard in found:
        fact = suspect.fact
        words = (fact.value or fact.content).lower()
        holders = [holder for content, holder in holding if words in content and holder.id != suspect.id]
        if fact.value:  # "portobello" is no "Porto".
            holders = [
                each for each in holders if _says_the_same(each, suspect) or Text(each.fact.content).find(fact.value)
            ]
        if any(_says_the_same(holder, suspect) for holder in holders):
            continue
        alike = [] if fact.value else [each for content, each in holding if any(cue in content for cue in fact.cues)]
        for each in heard:
            for start, end in _unclaimed(suspect, each, holders, spans[each.message.id], removed=removed):
                if not _restates_another(each.message.content[start:end], fact, alike):
                    yield Echo(suspect, each.message.id, start, end)


def _hear(fact: Fact, texts: Sequence[tuple[Message, Text]]) -> list[_Heard]:
    return [_Heard(message, text, echoes) for message, text in texts if (echoes := fact.echoes(text, needs_cue=False))]


def _says_the_same(holder: Holder, suspect: Suspect) -> bool:
    same_value = holder.fact.value.lower() == suspect.fact.value.lower()
    return holder.slot == suspect.slot and not holder.negated and same_value


def _unclaimed(
    suspect: Suspect, heard: _Heard, holders: Sequence[Holder], spans: Sequence[Span], *, removed: bool
) -> list[Offsets]:
    message, text, echoes = heard
    # A context draws on every namespace, so the assistant repeats a fact outside its own.
    elsewhere = not suspect.shared and message.namespace_id != suspect.namespace_id
    if elsewhere and not (message.role == Role.ASSISTANT and _while_believed(suspect, message)):
        return []
    holder_ids = {holder.id for holder in holders}
    if not any(span.memory_id in suspect.related_ids and span.memory_id not in holder_ids for span in spans):
        if _needs_cue(suspect, message, removed=removed, ambiguous=bool(holders) or elsewhere):
            echoes = suspect.fact.cued(text, echoes)
        if echoes and any(_is_rather_about(text, h.fact, suspect.fact) for h in holders if h.slot != suspect.slot):
            return []
    claimed = [span for span in spans if span.memory_id in holder_ids]
    return [(start, end) for start, end in echoes if not any(span.start <= start < span.end for span in claimed)]


def _needs_cue(suspect: Suspect, message: Message, *, removed: bool, ambiguous: bool) -> bool:
    if ambiguous:
        return True
    if removed:
        return False
    return message.role == Role.USER or not _while_believed(suspect, message)


def _while_believed(suspect: Suspect, message: Message) -> bool:
    return suspect.first_stated <= message.created_at <= suspect.last_changed + ECHO_WINDOW


def _is_rather_about(text: Text, other: Fact, fact: Fact) -> bool:
    """With a sister who lives in Porto, "your sister's flat in Porto" is no echo of the user's own old home."""
    return bool((other.cues - fact.cues) & text.terms) and not (fact.cues - other.cues) & text.terms


def _restates_another(sentence: str, fact: Fact, alike: Sequence[Holder]) -> bool:
    """With no value to tell by, "Your editor is Emacs" is close to "Editor is Vim", but closer to what replaced it."""
    text = Text(sentence)
    others = (Fact(holder.fact.content) for holder in alike if not holder.negated)
    return any(_is_rather_about(text, other, fact) and other.echoes(text, needs_cue=False) for other in others)
