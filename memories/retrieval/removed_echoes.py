"""Finds a removed statement again by its digests, now that its text is gone.

When a person's fact is removed, its echoes are marked. Those that come later are found here, and so are all echoes of
shared knowledge, which may be in anyone's conversation.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

from django.utils import timezone

from memories.digests import digest
from memories.language.echoes import Fact, Text, Wording, find_by_length
from memories.language.terms import as_written
from memories.models import Fingerprint, Message, Role
from memories.retrieval.attribution import ECHO_WINDOW
from memories.retrieval.mask_sources import holders_of, traceable_removals


class RemovedEcho(NamedTuple):
    start: int
    end: int
    memory_id: UUID


def wording_digests(fact: Fact) -> dict[str, bool]:
    """For `Fingerprint.wording`."""
    wording = fact.wording
    return {digest(term): term in wording.essential for term in wording.terms}


def echoable_removals(messages: Sequence[Message]) -> list[Fingerprint]:
    """The removed statements that one user's messages may echo."""
    since = min(message.created_at for message in messages) - ECHO_WINDOW
    return traceable_removals(messages[0].user_id, since=since)


def removed_in(
    text: str, message: Message, fingerprints: Sequence[Fingerprint], doomed: Collection[UUID] = ()
) -> Iterator[RemovedEcho]:
    """Where this part of a message repeats what was removed, and what no record holds, the `doomed` aside."""
    echoable = [fingerprint for fingerprint in fingerprints if _may_echo(message, fingerprint)]
    yield from _values_in(text, message.user_id, [each for each in echoable if each.value_length], doomed)
    if worded := [each for each in echoable if each.wording]:
        yield from _sentences_in(text, message.user_id, worded)


def _may_echo(message: Message, fingerprint: Fingerprint) -> bool:
    if message.role != Role.USER:
        return message.created_at <= fingerprint.removed_at + ECHO_WINDOW
    return fingerprint.user_id is not None and message.created_at <= fingerprint.removed_at < message.received_at


def _values_in(
    text: str, owner_id: UUID, fingerprints: Sequence[Fingerprint], doomed: Collection[UUID]
) -> Iterator[RemovedEcho]:
    by_length: dict[int, dict[str, UUID]] = defaultdict(dict)
    for fingerprint in fingerprints:
        by_length[fingerprint.value_length][fingerprint.value_digest] = fingerprint.memory_id
    for length, known in by_length.items():
        for start, end in find_by_length(text, length, lambda words: digest(words) in known):  # noqa: B023
            value = text[start : start + length]
            holders = [h for h in holders_of(value, owner_id=owner_id, at=timezone.now()) if h.id not in doomed]
            if not any(Text(holder.fact.content).find(value) for holder in holders):  # "portobello" is no "Porto".
                yield RemovedEcho(start, end, known[digest(value.lower())])


def _sentences_in(text: str, owner_id: UUID, fingerprints: Sequence[Fingerprint]) -> Iterator[RemovedEcho]:
    for (start, end), said in Text(text).sentences:
        term_of = {digest(term): term for term in said}
        for fingerprint in fingerprints:
            shared = {term_of[each] for each in term_of.keys() & fingerprint.wording.keys()}
            if shared and _wording(fingerprint).is_restated_by(term_of) and not _holds(said, shared, owner_id):
                yield RemovedEcho(start, end, fingerprint.memory_id)
                break


def _wording(fingerprint: Fingerprint) -> Wording:
    essential = (term for term, is_essential in fingerprint.wording.items() if is_essential)
    return Wording(frozenset(fingerprint.wording), frozenset(essential))


def _holds(said: frozenset[str], shared: Collection[str], owner_id: UUID) -> bool:
    """Whether the sentence is as close to a record that holds, such as the removed one's correction."""
    holders = holders_of(*map(as_written, shared), owner_id=owner_id, at=timezone.now())
    wordings = (holder.fact.wording for holder in holders if not holder.negated)
    return any(each.is_restated_by(said) and len(each.terms & said) >= len(shared) for each in wordings)
