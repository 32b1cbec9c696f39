"""The extractor that needs no model: a small grammar for each language."""

from datetime import datetime
from importlib import import_module

from memories.language.extraction import Batch, Candidate, Dropped, Extraction, Turn
from memories.language.grammar.language import Discourse, Language
from memories.language.grammar.masking import REDACTED
from memories.language.grammar.sentences import Sentence, split_sentences

MAX_SENTENCE_TOKENS = 300
CONTEXT_TURNS = 6
REMEMBERED_CANDIDATES = 100


class BuiltinExtractor:
    name = "builtin"

    def extract(self, batch: Batch) -> Extraction:
        result = Extraction()
        discourse = Discourse(known=batch.known)
        for index in range(max(0, batch.first_new - CONTEXT_TURNS), len(batch.turns)):
            turn = batch.turns[index]
            if turn.role != "user":
                continue
            discourse.question = _question_before(batch, index)
            # Context turns are read only so that later ones can refer to them.
            _read_turn(turn, index, discourse, result if index >= batch.first_new else Extraction())
        return result


def read_statement(text: str, *, sent_at: datetime) -> Candidate | None:
    """The slot of a memory's own text ("Lives in Lisbon."), or None unless that text is exactly one fact."""
    found = Extraction()
    _read_turn(Turn("user", text, sent_at), 0, Discourse(statement=True), found)
    if len(found.candidates) != 1 or found.forgets or found.dropped:
        return None
    return found.candidates[0]


def _read_turn(turn: Turn, index: int, discourse: Discourse, result: Extraction) -> None:
    discourse.muted = False
    for sentence in split_sentences(turn, index):
        whole = sentence.span_of(sentence.tokens)
        if len(sentence.tokens) > MAX_SENTENCE_TOKENS:
            result.dropped.append(Dropped("too_long", whole))
            continue
        found = _language_of(sentence).read(sentence, discourse)
        for candidate in found.candidates:
            if REDACTED in f"{candidate.content} {candidate.value}".casefold():
                result.dropped.append(Dropped("secret", candidate.evidence[0]))
            else:
                result.candidates.append(candidate)
        result.forgets += found.forgets
        result.dropped += found.dropped
        if discourse.statement and not found.candidates:
            result.dropped.append(Dropped("not_understood", whole))
        if discourse.muted:
            break
        discourse.question = None
        del discourse.earlier[:-REMEMBERED_CANDIDATES]


def _question_before(batch: Batch, index: int) -> Sentence | None:
    if index == 0 or batch.turns[index - 1].role != "assistant":
        return None
    questions = [s for s in split_sentences(batch.turns[index - 1], index - 1) if "?" in s.ending]
    return questions[-1] if questions and len(questions[-1].tokens) <= MAX_SENTENCE_TOKENS else None


def _language_of(sentence: Sentence) -> Language:
    """Chinese borrows Latin words far more often than English borrows characters, so characters weigh more."""
    characters = sum(token.kind == "han" for token in sentence.tokens)
    words = sum(token.kind == "word" for token in sentence.tokens)
    starts_in_english = sentence.tokens[0].kind == "word" and words >= 3 and words >= characters
    name = "chinese" if characters and not starts_in_english else "english"
    language: Language = import_module(f"memories.language.{name}").LANGUAGE
    return language
