"""Finds a model's quote in the user's new messages."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from memories.language.extraction import Batch, Span
from memories.language.grammar.masking import Mask, find_masks
from memories.language.llm.claims import Claim, Unfounded
from memories.language.llm.cues import words_of
from memories.language.terms import normalise

_IGNORED = frozenset("\"'`‘’“”„«»「」『』\u200b\ufffd")
_SENTENCE_END = re.compile(r"(?<!\b[DM]r)(?<!\bMrs)(?<!\bSt)(?<![.!?])[.!?]++(?:\s+|\Z)|[。！？\n]+\s*")
_CLAUSE_END = re.compile(
    r"[,;]\s+|[，；]\s*|(?<!\s)\s++(?=but\b|(?:and|so|because) (?:i|we|my|he|she|what|how|where|which)\b)",
    re.IGNORECASE,
)
_NEARBY_CHARACTERS = 400
# On each side of a quote. Every claim is checked against its sentence, which may have no end.
_SENTENCE_REACH = 600
# A quote that is part of a longer word in this many places is no clause of the message.
_MOST_PLACES_TRIED = 200


@dataclass(frozen=True)
class Quote:
    """`span` is the part of the quote that holds the value; `clause` and `sentence` are whole ones around it."""

    span: Span
    text: str
    clause: str
    sentence: str
    ends_sentence: bool
    before: str  # the user's own words that lead up to the sentence
    question: str  # the assistant's, if the message answers one
    within: Mask | None  # the quotation or the pasted block that holds it


class QuoteFinder:
    def __init__(self, batch: Batch, *, ends: Sequence[int] = ()) -> None:
        """`ends` says how much of each turn the model was shown, if not all of it."""
        self._batch = batch
        ends = ends or [len(turn.text) for turn in batch.turns]
        self._folded = {index: _fold(turn.text[: ends[index]]) for index, turn in enumerate(batch.turns)}
        self._masks = [find_masks(turn.text) for turn in batch.turns]

    def find(self, claim: Claim) -> Quote:
        wanted = _fold(claim.quote)[0].strip(".,;:!?。、")
        turns = self._batch.turns
        own = [index for index in range(self._batch.first_new, len(turns)) if turns[index].role == "user"]
        for index in sorted(own, key=lambda index: (index == claim.message, index), reverse=True):
            if span := self._last_occurrence(wanted, index):
                return self._in_context(span, claim.value)
        elsewhere = any(self._last_occurrence(wanted, index) for index in self._folded)
        raise Unfounded("not_new_user_words" if elsewhere else "quote_not_found")

    def _last_occurrence(self, wanted: str, index: int) -> Span | None:
        folded, offsets = self._folded[index]
        text, end = self._batch.turns[index].text, len(folded)
        for _ in range(_MOST_PLACES_TRIED):
            if not wanted or (start := folded.rfind(wanted, 0, end)) < 0:
                break
            span = Span(index, offsets[start], offsets[start + len(wanted) - 1] + 1)
            if not _inside_word(text, span.start) and not _inside_word(text, span.end):
                return span
            end = start + len(wanted) - 1
        return None

    def _in_context(self, span: Span, value: str) -> Quote:
        turns = self._batch.turns
        text = turns[span.turn].text
        # Evidence is masked once its fact stops holding, so a generous quote must not take its neighbours along.
        for boundary in (_SENTENCE_END, _CLAUSE_END):
            span = _narrowed(text, span, boundary, words_of(value))
        reach = max(0, span.start - _SENTENCE_REACH), min(len(text), span.end + _SENTENCE_REACH)
        start, end = _widened(text, span, _SENTENCE_END, *reach)
        first, last = _widened(text, span, _CLAUSE_END, start, end)
        said = [turn.text[-_NEARBY_CHARACTERS:] for turn in turns[: span.turn] if turn.role == "user"]
        asked = turns[span.turn - 1].text if span.turn and turns[span.turn - 1].role == "assistant" else ""
        questions = re.findall(r"[^.!?。！？\n]*[?？]", asked[-_NEARBY_CHARACTERS:])
        return Quote(
            span,
            text=text[span.start : span.end],
            clause=text[first:last],
            sentence=text[start:end].strip(),
            ends_sentence=last == end,
            before="\n".join([*said[-2:], text[max(0, start - _NEARBY_CHARACTERS) : start]])[-_NEARBY_CHARACTERS:],
            question=questions[-1] if questions else "",
            within=self._mask_around(span),
        )

    def _mask_around(self, span: Span) -> Mask | None:
        masks = self._masks[span.turn]
        begun = bisect_right(masks, span.start, key=lambda mask: mask.start)
        return masks[begun - 1] if begun and span.end <= masks[begun - 1].end else None


def _fold(text: str) -> tuple[str, list[int]]:
    """The text without case, width, spaces and quote marks, and where each of its characters came from."""
    kept = [
        (folded, at)
        for at, character in enumerate(text)
        for folded in normalise(character)
        if not folded.isspace() and folded not in _IGNORED and not "\u0300" <= folded <= "\u036f"
    ]
    return "".join(folded for folded, _ in kept), [at for _, at in kept]


def _inside_word(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()


def _narrowed(text: str, span: Span, boundary: re.Pattern[str], value: set[str]) -> Span:
    cuts = [at for found in boundary.finditer(text, span.start, span.end) for at in found.span()]
    edges = [span.start, *cuts, span.end]
    pieces = zip(edges[::2], edges[1::2], strict=True)
    holding = [Span(span.turn, start, end) for start, end in pieces if value and value <= words_of(text[start:end])]
    return holding[0] if len(holding) == 1 else span


def _widened(text: str, span: Span, boundary: re.Pattern[str], start: int, end: int) -> tuple[int, int]:
    cuts = [found.end() for found in boundary.finditer(text, start, end)]
    return max((at for at in cuts if at <= span.start), default=start), min(
        (at for at in cuts if at >= span.end), default=end
    )
