"""Find where a message repeats a fact, so that those words can follow the fact when it stops holding."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from memories.language.terms import terms

Offsets = tuple[int, int]

RECALL_OPEN, RECALL_CLOSE = "<memory>", "</memory>"
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\S))+[.!?。！？]*")
_WORD_START = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]|[^\x00-\x7f]|[^\w\s]")
_SHARE_OF_AN_ECHO = 0.6


def blank_recalled(text: str) -> str:
    """Blank every block of recalled context that a client sent back, keeping all offsets."""
    parts = []
    at = 0
    while (start := text.find(RECALL_OPEN, at)) >= 0 and (close := text.find(RECALL_CLOSE, start)) >= 0:
        end = close + len(RECALL_CLOSE)
        parts += [text[at:start], " " * (end - start)]
        at = end
    return "".join([*parts, text[at:]])


def is_distinctive(value: str) -> bool:
    """Whether a value tells its fact by itself. "8080" and "Porto" do; "8", "red" and "true" need a cue beside them."""
    if value.casefold() in {"true", "false", "none", "null"} or not terms(value):
        return False
    return len(value) >= (2 if not value.isascii() else 3 if value.isdigit() else 4)


def _ends_a_word(text: str, end: int) -> bool:
    def joins(character: str) -> bool:
        return character.isascii() and character.isalnum()

    decimal = text[end : end + 1] == "." and text[end + 1 : end + 2].isdigit()
    return not (joins(text[end - 1]) and (joins(text[end : end + 1]) or decimal))


def find_by_length(text: str, length: int, matches: Callable[[str], bool]) -> Iterator[Offsets]:
    """Whole-word stretches of `length` characters that `matches` accepts in lower case."""
    starts = (word.start() for word in _WORD_START.finditer(text, 0, max(0, len(text) - length + 1)))
    return _whole_words(text, length, (start for start in starts if matches(text[start : start + length].lower())))


def _whole_words(text: str, length: int, starts: Iterable[int]) -> Iterator[Offsets]:
    for start in starts:
        end = start + length
        plural = text[end - 1].isalpha() and text[end : end + 1] == "s"
        in_a_number = start > 1 and text[start - 1] == "." and text[start - 2].isdigit()
        if _ends_a_word(text, end + plural) and not in_a_number:
            yield start, end + plural


@dataclass(frozen=True)
class Text:
    """Words to look for echoes in, analysed once however many facts are held against them."""

    content: str
    _terms: dict[Offsets, frozenset[str]] = field(default_factory=dict, compare=False)
    _found: dict[str, list[Offsets]] = field(default_factory=dict, compare=False)

    @cached_property
    def lower(self) -> str:
        return self.content.lower()

    def find(self, value: str) -> list[Offsets]:
        """Where it holds a value as whole words, in any case."""
        if value not in self._found:
            self._found[value] = self._find(value)
        return self._found[value]

    def _find(self, value: str) -> list[Offsets]:
        wanted, starts = value.lower(), [-1]
        if len(self.lower) != len(self.content):  # A capital such as İ grows in lower case, which shifts offsets.
            return list(find_by_length(self.content, len(value), wanted.__eq__))
        while (start := self.lower.find(wanted, starts[-1] + 1)) >= 0:
            starts.append(start)
        return list(
            _whole_words(self.content, len(value), (s for s in starts[1:] if _WORD_START.match(self.content, s)))
        )

    def terms_around(self, at: int) -> frozenset[str]:
        """Of the sentence at that offset."""
        place = bisect_right(self._spans, at, key=itemgetter(0))
        span = self._spans[place - 1] if place and at < self._spans[place - 1][1] else (0, 0)
        if span not in self._terms:
            self._terms[span] = frozenset(terms(self.content[slice(*span)]))
        return self._terms[span]

    @cached_property
    def sentences(self) -> list[tuple[Offsets, frozenset[str]]]:
        return [(span, self.terms_around(span[0])) for span in self._spans]

    @cached_property
    def _spans(self) -> list[Offsets]:
        return [sentence.span() for sentence in _SENTENCE.finditer(self.content)]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(said for _, said in self.sentences))


class Wording(NamedTuple):
    terms: frozenset[str]
    essential: frozenset[str]
    """A sentence that lacks one of these says something else."""

    def is_restated_by(self, said: Collection[str]) -> bool:
        enough = max(min(2, len(self.terms)), _SHARE_OF_AN_ECHO * len(self.terms), 1)
        return self.essential.issubset(said) and len(self.terms.intersection(said)) >= enough


def _numbers(words: frozenset[str]) -> frozenset[str]:
    return frozenset(term for term in words if any(character.isdigit() for character in term))


@dataclass(frozen=True)
class Fact:
    content: str
    value: str = ""
    subject: str = ""  # its entity and key

    @cached_property
    def cues(self) -> frozenset[str]:
        words = terms(f"{self.content} {self.subject.replace('_', ' ')}")
        return frozenset(words) - frozenset(terms(self.value))

    @cached_property
    def wording(self) -> Wording:
        """Of the whole statement, its value included."""
        words = frozenset(terms(self.content))
        return Wording(words, _numbers(words) | words.intersection(terms(self.value)))

    def echoes(self, text: str | Text, *, needs_cue: bool) -> list[Offsets]:
        """Its value where the text repeats it, or, for a fact that has none, the sentences that say the same."""
        text = Text(text) if isinstance(text, str) else text
        if not self.value:
            return [span for span, said in text.sentences if self._cue_wording.is_restated_by(said)]
        found = text.find(self.value)
        return found if not needs_cue and found and self._is_distinctive else self.cued(text, found)

    def cued(self, text: Text, echoes: list[Offsets]) -> list[Offsets]:
        """Those of its echoes whose sentence has a cue."""
        return [echo for echo in echoes if not self.value or self.cues & text.terms_around(echo[0])]

    @cached_property
    def _is_distinctive(self) -> bool:
        return is_distinctive(self.value)

    @cached_property
    def _cue_wording(self) -> Wording:
        return Wording(self.cues, _numbers(self.cues))
