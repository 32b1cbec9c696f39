"""Splits a message into sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memories.language.extraction import Span, Turn
from memories.language.grammar.tokens import Token, tokenize

_ENDINGS = {".", "!", "?", "。", "..."}
_ABBREVIATIONS = {"mr", "mrs", "ms", "dr", "prof", "st", "mt", "vs", "e.g", "i.e", "approx", "apt"}


@dataclass(frozen=True)
class Sentence:
    """`tokens` leave out the closing punctuation, which is in `ending` ("?", "!", "...", or empty)."""

    turn: Turn
    turn_index: int
    tokens: tuple[Token, ...]
    ending: str = ""

    def text_of(self, tokens: Sequence[Token]) -> str:
        """The words as typed, from the first of these tokens to the last."""
        return self.turn.text[tokens[0].start : tokens[-1].end] if tokens else ""

    def span_of(self, tokens: Sequence[Token]) -> Span:
        return Span(self.turn_index, tokens[0].start, tokens[-1].end)


def split_sentences(turn: Turn, turn_index: int) -> Iterator[Sentence]:
    """Yields no empty sentence. A line break or a pasted block also ends one."""
    words: list[Token] = []
    ending, closed = "", False
    for token in tokenize(turn.text):
        if token.kind in ("newline", "block"):
            closed = True
        elif token.norm in _ENDINGS and not (token.norm == "." and words and words[-1].norm in _ABBREVIATIONS):
            ending, closed = ending + token.norm, True
        else:
            if closed:
                if words:
                    yield Sentence(turn, turn_index, tuple(words), ending)
                words, ending, closed = [], "", False
            words.append(token)
    if words:
        yield Sentence(turn, turn_index, tuple(words), ending)
