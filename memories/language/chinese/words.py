"""Turns the engine's one-character tokens into what the grammar reads."""

from dataclasses import dataclass, replace

from memories.language.batch_cache import batch_cache
from memories.language.chinese.dates import find_dates
from memories.language.chinese.vocabulary import GRAMMAR, opening
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.sentences import Sentence
from memories.language.grammar.tokens import Token

DATE = "_date_"
SIMPLIFIED = str.maketrans({pair[0]: pair[1] for pair in GRAMMAR.tables["script"]["pairs"]})


@dataclass(frozen=True)
class Word:
    """`tag` is jieba's part of speech: n noun, nr person, ns place, v verb, a adjective, d adverb, r pronoun."""

    text: str
    tag: str
    start: int


def prepare(sentence: Sentence) -> list[Token]:
    """Tokens that compare in simplified script, with each date and each odd name as one token."""
    tokens = [t if (norm := t.norm.translate(SIMPLIFIED)) == t.norm else replace(t, norm=norm) for t in sentence.tokens]
    offset = tokens[0].start
    text = sentence.text_of(tokens).translate(SIMPLIFIED)
    date_ends = {offset + m.start: offset + m.end for m in find_dates(text, today=sentence.turn.sent_at.date())}
    counts = {token.end: count for count, token in enumerate(tokens, 1)}
    prepared, at = [], 0
    while at < len(tokens):
        token = tokens[at]
        if (end := counts.get(date_ends.get(token.start, -1))) is not None:
            run = tokens[at:end]
            token = Token(sentence.text_of(run), DATE, token.start, run[-1].end, "mark")
        elif run := list(opening("odd_name", tokens, at)):
            token = Token(sentence.text_of(run), plain(run), token.start, run[-1].end, "word")
        prepared.append(token)
        at += max(1, len(run))
    return prepared


def plain(tokens: Tokens) -> str:
    return "".join(token.norm for token in tokens)


def words(tokens: Tokens) -> tuple[Word, ...]:
    """The dictionary words of a phrase; `start` counts tokens. Latin words, numbers and dates read as X."""
    return _tagged("".join(_stand_in(token) for token in tokens))


def boundaries(tokens: Tokens) -> set[int]:
    return {word.start for word in words(tokens)} | {len(tokens)}


def _stand_in(token: Token) -> str:
    return token.norm[:1] if token.kind in ("han", "mark") and token.norm != DATE else "X"


@batch_cache
def _tagged(text: str) -> tuple[Word, ...]:
    import rjieba  # Its dictionary is loaded on import, and most processes never need it.

    found, start = [], 0
    for word, tag in rjieba.tag(text.encode(errors="replace").decode()):
        found.append(Word(word, "eng" if word[0] == "X" else tag, start))
        start += len(word)
    return tuple(found)
