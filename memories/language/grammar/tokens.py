"""Splits text into tokens that remember where they came from."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from memories.language.grammar.masking import find_masks

KINDS = ("word", "number", "han", "mark", "newline", "quote", "code", "block", "redacted")

DIGITS = "<digits>"

_HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002fa1f"
_LETTER = rf"(?:[^\W{_HAN}]|[\u0300-\u036f])"
# Inner punctuation keeps "don't", "10.0.0.1", "ana@example.org", "Europe/Oslo" and "1,200" whole.
_JOINT = r"(?:[-.'’@/+&]|://|(?<=\d)[,:](?=\d)|:(?=\d))"
_TOKEN = re.compile(
    rf"(?P<han>[{_HAN}])|(?P<word>[+$€£¥#]?{_LETTER}+(?:{_JOINT}{_LETTER}+)*(?:\+\+|[#%])?)|(?P<newline>\n)|(?P<mark>\S)"
)
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass(frozen=True, slots=True)
class Token:
    """`text` is as typed, and `norm` is what patterns compare: case-folded, with full-width forms narrowed."""

    text: str
    norm: str
    start: int
    end: int
    kind: str
    index: str = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "index", index_word(self.norm))


def index_word(norm: str) -> str:
    """What patterns are looked up by: the word itself, except that all words with digits share one."""
    return norm if norm.isalpha() or not _DIGIT.search(norm) else DIGITS


def tokenize(text: str) -> list[Token]:
    """A masked region is a single token with an empty `norm`, so only its kind can match it."""
    tokens: list[Token] = []
    position = 0
    for mask in find_masks(text):
        tokens += _plain_tokens(text, position, mask.start)
        tokens.append(Token(text[mask.start : mask.end], "", mask.start, mask.end, mask.kind))
        position = mask.end
    return [*tokens, *_plain_tokens(text, position, len(text))]


def norms(phrase: str) -> tuple[str, ...]:
    """The form in which a lexicon entry or a literal is compared with tokens."""
    if phrase.isascii() and phrase.isalpha():
        return (phrase.lower(),)
    return tuple(token.norm for token in _plain_tokens(phrase, 0, len(phrase)))


def _plain_tokens(text: str, start: int, end: int) -> Iterator[Token]:
    for found in _TOKEN.finditer(text, start, end):
        norm = unicodedata.normalize("NFKC", found[0]).casefold().replace("’", "'")
        kind = "number" if _NUMBER.fullmatch(norm) else found.lastgroup or "mark"
        yield Token(found[0], norm, *found.span(), kind)
