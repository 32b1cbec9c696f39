"""The extractor that needs no model: a small grammar for each language."""

from datetime import datetime

from memories.language import chinese, english
from memories.language.batch_cache import one_batch
from memories.language.extraction import Batch, Candidate, Dropped, Extraction, Span, Turn
from memories.language.grammar.language import Discourse, Language
from memories.language.grammar.sentences import Sentence, split_sentences
from memories.language.secret_values import PLACEHOLDER

MAX_SENTENCE_TOKENS = 300
# Words, Chinese characters and marks. The grammar takes up to a millisecond for each.
MAX_MESSAGE_TOKENS = 10_000
NOT_READ = "not_read"
CONTEXT_TURNS = 6
CONTEXT_CHARACTERS = 400
REMEMBERED_CANDIDATES = 100


class BuiltinExtractor:
    name = "builtin"

    @one_batch()
    def extract(self, batch: Batch) -> Extraction:
        result = Extraction()
        discourse = Discourse(known=batch.known)
        for index in range(_first_context(batch), len(batch.turns)):
            turn = batch.turns[index]
            if turn.role != "user":
                continue
            discourse.question = _question_before(batch, index)
            # Context turns are read only so that later ones can refer to them.
            _read_turn(turn, index, discourse, result if index >= batch.first_new else Extraction())
        return result


@one_batch()
def read_statement(text: str, *, sent_at: datetime) -> Candidate | None:
    """The slot of a memory's own text ("Lives in Lisbon."), or None unless that text is exactly one fact."""
    found = Extraction()
    _read_turn(Turn("user", text, sent_at), 0, Discourse(statement=True), found)
    if len(found.candidates) != 1 or found.forgets or found.dropped:
        return None
    return found.candidates[0]


def _first_context(batch: Batch) -> int:
    """Context is read anew for every batch, so only the speaker's last turn and a few short ones before it are."""
    first, characters = batch.first_new, 0
    for index in reversed(range(max(0, batch.first_new - CONTEXT_TURNS), batch.first_new)):
        if batch.turns[index].role == "user":
            characters += len(batch.turns[index].text)
            if characters > CONTEXT_CHARACTERS * (4 if first == batch.first_new else 1):
                break
            first = index
    return first


def _read_turn(turn: Turn, index: int, discourse: Discourse, result: Extraction) -> None:
    discourse.muted, discourse.awaited = False, None
    by_sentence: list[list[Candidate]] = []
    asked_before = len(result.forgets)
    room = MAX_MESSAGE_TOKENS
    for sentence in split_sentences(turn, index):
        # An overlong sentence is passed over, which costs nothing.
        room -= 1 + (len(sentence.tokens) if len(sentence.tokens) <= MAX_SENTENCE_TOKENS else 0)
        if room < 0:
            _leave_unread(Span(index, sentence.tokens[0].start, len(turn.text)), result)
            break
        found = _read_sentence(sentence, discourse)
        if discourse.retracted or discourse.called_off:
            del result.forgets[asked_before:]
        if discourse.retracted and by_sentence:
            joke = by_sentence.pop()
            result.dropped += [Dropped("sarcasm", candidate.evidence[0]) for candidate in joke]
            discourse.earlier[:] = [candidate for candidate in discourse.earlier if candidate not in joke]
        by_sentence.append(found.candidates)
        asked_before = len(result.forgets)
        result.forgets += found.forgets
        result.dropped += found.dropped
        discourse.question, discourse.retracted, discourse.called_off = None, False, False
        del discourse.earlier[:-REMEMBERED_CANDIDATES]
        if discourse.muted:
            break
    result.candidates += _endings_first([candidate for candidates in by_sentence for candidate in candidates])


def _leave_unread(rest: Span, result: Extraction) -> None:
    result.dropped.append(Dropped(NOT_READ, rest))
    result.warn(
        f"Only the first {MAX_MESSAGE_TOKENS:,} words or Chinese characters of a message are read for facts. "
        f"The rest is searchable, and is listed in `skipped` with the reason '{NOT_READ}'."
    )


def _read_sentence(sentence: Sentence, discourse: Discourse) -> Extraction:
    whole = sentence.span_of(sentence.tokens)
    if len(sentence.tokens) > MAX_SENTENCE_TOKENS:
        return Extraction(dropped=[Dropped("too_long", whole)])
    found = _language_of(sentence).read(sentence, discourse)
    for candidate in [c for c in found.candidates if PLACEHOLDER in f"{c.content} {c.value}".casefold()]:
        found.candidates.remove(candidate)
        found.dropped.append(Dropped("secret", candidate.evidence[0]))
    if discourse.statement and not found.candidates:
        found.dropped.append(Dropped("not_understood", whole))
    return found


def _endings_first(candidates: list[Candidate]) -> list[Candidate]:
    """In "I'm at Contoso now, I quit my old job", the ending must not undo the new value."""
    affirmed = {(c.entity, c.key, c.value) for c in candidates if not c.negated and not c.multi}
    slots = {(entity, key) for entity, key, _ in affirmed}
    return sorted(
        candidates,
        key=lambda c: not (c.negated and (c.entity, c.key) in slots and (c.entity, c.key, c.value) not in affirmed),
    )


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
    ends_in_chinese = sentence.tokens[-1].norm == "了"
    return chinese.LANGUAGE if ends_in_chinese or (characters and not starts_in_english) else english.LANGUAGE
