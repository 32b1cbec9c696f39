"""The built-in grammar, and a chat model for what the grammar does not understand."""

import json
from dataclasses import replace
from typing import Any

from memories.language.batch_cache import one_batch
from memories.language.builtin import NOT_READ, BuiltinExtractor
from memories.language.extraction import Batch, Candidate, Dropped, Extraction, Forget, KnownFact, Span
from memories.language.llm.claims import MOST_CLAIMS, Unfounded, read_claim, reply_schema
from memories.language.llm.cues import words_of
from memories.language.llm.grounding import ground
from memories.language.llm.prompt import build_prompt, split_batch
from memories.language.llm.quotes import QuoteFinder
from memories.language.values import normal_entity
from memories.providers.chat import ChatModel, ChatUnavailable, Completion

REPLY_TOKENS = 1024
# Of one message. Each few thousand cost a call.
MOST_CHARACTERS = 20_000
# Where the grammar is sure that nothing was claimed, as opposed to not having understood.
UNASSERTED = frozenset({"hypothetical", "reported", "sarcasm", "joke", "fiction", "not_own_words", "secret"})


class LlmExtractor:
    name = "llm"

    def __init__(self, model: ChatModel) -> None:
        self._model = model

    @one_batch()
    def extract(self, batch: Batch) -> Extraction:
        """The grammar's findings always stand, so a weak or absent model leaves things no worse than none."""
        result = BuiltinExtractor().extract(batch)
        result.extractor = BuiltinExtractor.name
        budget = self._model.config.prompt_tokens
        shown = _shortened(batch, result)
        quotes = QuoteFinder(batch, ends=[len(turn.text) for turn in shown.turns])
        for part in split_batch(shown, budget=budget):
            prompt = build_prompt(shown, part, _known_by(part[0]["message"], batch, result), budget=budget)
            schema = reply_schema(" ".join(entry["text"] for entry in part if entry["role"] == "user"))
            try:
                items = self._ask(prompt, schema, result)
            except ChatUnavailable as error:
                result.warn(f"{error} The built-in extractor ran in its place.")
                continue
            result.extractor = self.name
            if len(items) > MOST_CLAIMS:
                result.warn(f"The LLM proposed more than {MOST_CLAIMS} facts at once. The rest were left out.")
            for item in items[:MOST_CLAIMS]:
                try:
                    _add(item, batch, quotes, result)
                except Unfounded as reason:
                    result.dropped.append(Dropped(str(reason)))
        return result

    def _ask(self, prompt: list[dict[str, str]], schema: dict[str, Any], result: Extraction) -> list[Any]:
        try:
            completion = self._model.complete(prompt, schema=schema, max_tokens=REPLY_TOKENS)
        except ChatUnavailable as error:
            _count(result, error)
            raise
        _count(result, completion)
        items = json.loads(completion.text)["facts"]
        if not isinstance(items, list):
            raise ChatUnavailable("The LLM's reply holds no list of facts.")
        return items


def _count(result: Extraction, spent: Completion | ChatUnavailable) -> None:
    result.prompt_tokens += spent.prompt_tokens
    result.completion_tokens += spent.completion_tokens


def _shortened(batch: Batch, result: Extraction) -> Batch:
    """What the model is shown. It stops where the grammar did, which would no longer catch a joke or a quotation."""
    ends = {d.evidence.turn: d.evidence.start for d in result.dropped if d.reason == NOT_READ and d.evidence}
    turns = list(batch.turns)
    for index in range(batch.first_new, len(turns)):
        turn = turns[index]
        if turn.role == "user":
            text = turn.text[: ends.get(index)]
            if len(text) > MOST_CHARACTERS:
                result.warn(f"The LLM was shown only the first {MOST_CHARACTERS:,} characters of a message.")
            turns[index] = replace(turn, text=text[:MOST_CHARACTERS])
    return replace(batch, turns=tuple(turns))


def _known_by(turn: int, batch: Batch, result: Extraction) -> list[KnownFact]:
    earlier = (c for c in result.candidates if c.key and c.evidence[0].turn < turn)
    return [*batch.known, *(KnownFact(c.entity, c.key, c.value, c.multi, c.negated) for c in earlier)]


def _add(item: Any, batch: Batch, quotes: QuoteFinder, result: Extraction) -> None:
    claim = read_claim(item)
    quote = quotes.find(claim)
    span = quote.span
    if any(_overlap(span, request.evidence) for request in result.forgets):
        if claim.action == "forget":
            return
        raise Unfounded("asked_to_forget")
    if reason := next((dropped.reason for dropped in result.dropped if _rules_out(dropped, span)), ""):
        raise Unfounded(reason)
    proposal = ground(claim, quote, batch.turns[span.turn], _known_by(span.turn, batch, result))
    if isinstance(proposal, Forget):
        result.forgets.append(proposal)
    elif not any(_covers(found, proposal) for found in result.candidates):
        result.candidates.append(proposal)


def _rules_out(dropped: Dropped, span: Span) -> bool:
    words = dropped.evidence
    if dropped.reason not in UNASSERTED or words is None or words.turn != span.turn:
        return False
    # "Translate this:" hands over the rest of the message.
    return _overlap(span, words) or (dropped.reason == "not_own_words" and words.start <= span.start)


def _covers(found: Candidate, new: Candidate) -> bool:
    """Whether `new` is another reading of the words that gave `found`, under whatever key."""
    span = new.evidence[0]
    if all(words.turn != span.turn for words in found.evidence):
        return False
    same_words = any(_overlap(span, words) for words in found.evidence)
    same_slot = bool(new.key) and (normal_entity(found.entity), found.key) == (normal_entity(new.entity), new.key)
    old, value = words_of(found.value or found.content), words_of(new.value or new.content)
    same_value = old <= value or value <= old
    if same_words:
        one_value = same_slot and not new.multi and found.negated == new.negated
        return same_value or one_value or (same_slot and len(old & value) * 2 > min(len(old), len(value)))
    return same_slot and same_value and found.negated == new.negated


def _overlap(one: Span, other: Span) -> bool:
    return one.turn == other.turn and one.start < other.end and other.start < one.end
