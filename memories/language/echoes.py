"""Find where a message repeats a fact, so that those words can follow the fact when it stops holding."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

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
    for word in _WORD_START.finditer(text):
        start, end = word.start(), word.start() + length
        if end > len(text) or not matches(text[start:end].lower()):
            continue
        plural = text[end - 1].isalpha() and text[end : end + 1] == "s"
        in_a_number = start > 1 and text[start - 1] == "." and text[start - 2].isdigit()
        if _ends_a_word(text, end + plural) and not in_a_number:
            yield start, end + plural


@dataclass(frozen=True)
class Text:
    """Words to look for echoes in, analysed once however many facts are held against them."""

    content: str

    @cached_property
    def lower(self) -> str:
        return self.content.lower()

    @cached_property
    def sentences(self) -> list[tuple[Offsets, frozenset[str]]]:
        return [(sentence.span(), frozenset(terms(sentence[0]))) for sentence in _SENTENCE.finditer(self.content)]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(said for _, said in self.sentences))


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
    def _numbers(self) -> frozenset[str]:
        return frozenset(term for term in self.cues if any(character.isdigit() for character in term))

    def echoes(self, text: str | Text, *, needs_cue: bool) -> list[Offsets]:
        """Its value where the text repeats it, or, for a fact that has none, the sentences that say the same."""
        text = Text(text) if isinstance(text, str) else text
        if not self.value:
            return [span for span, said in text.sentences if self._is_restated_by(said)]
        wanted = self.value.lower()
        if wanted not in text.lower:
            return []
        found = list(find_by_length(text.content, len(self.value), wanted.__eq__))
        if not needs_cue and is_distinctive(self.value):
            return found
        cued = [span for span, said in text.sentences if self.cues & said]
        return [(start, end) for start, end in found if any(left <= start < right for left, right in cued)]

    def _is_restated_by(self, said: frozenset[str]) -> bool:
        shared = len(self.cues & said)
        return self._numbers <= said and shared >= max(min(2, len(self.cues)), _SHARE_OF_AN_ECHO * len(self.cues), 1)
