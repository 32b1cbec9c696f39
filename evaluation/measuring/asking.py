"""Checks what a search serves and what a context holds."""

import json
from collections.abc import Sequence
from functools import cached_property

from django.conf import settings

from evaluation.conversations import Conversation, Probe, Question
from evaluation.measuring.answering import answer_scores
from evaluation.measuring.checks import PROBE, QUESTION, Check, RunSettings
from evaluation.measuring.loading import Written
from evaluation.metrics import failures, freshness, mentions, ranking_scores, serves_any, token_scores
from memories.llm import get_chat_model
from memories.models import Message, Trace
from memories.prompt.turns import MESSAGE_OVERHEAD
from memories.providers.chat import ChatUnavailable
from memories.providers.token_counting import token_counter
from memories.retrieval.context.building import Context, build_context
from memories.retrieval.context.request import ContextRequest
from memories.retrieval.request import SearchRequest
from memories.retrieval.results import MemoryResult, Result
from memories.retrieval.search import search
from tenants.actors import Actor
from tenants.scope import tenant_scope

CONTEXT_DUTIES = frozenset({"hit@context", "accuracy_with_memory"})  # Only the context explains a failure of these.


class Interview:
    """The questions and probes of one user, who has been loaded."""

    def __init__(self, actor: Actor, conversation: Conversation, written: Written, run: RunSettings) -> None:
        self.actor, self.conversation, self.run = actor, conversation, run
        self.write_ids = {memory_id: id for id, memory_id in reversed(written.memory_ids.items())}
        self.texts = {turn.id: turn.text for turn in conversation.messages}
        self.texts |= {write.id: write.content for write in conversation.writes}
        self.warnings: set[str] = set()

    def ask(self, question: Question) -> Check:
        results = self._search(question)
        scores = ranking_scores([self._stands_for(result) for result in results], question.evidence)
        if question.stale:
            scores["freshness"] = freshness(_all_words(results), found=bool(scores["hit@5"]), stale=question.stale)
        reply = ""
        if context := self._context(question):
            scores |= self._context_scores(question, context)
            if question.answer and (model := get_chat_model()):
                try:
                    accuracy, reply = answer_scores(model, question, context.text)
                    scores |= accuracy
                except ChatUnavailable as error:
                    self.warnings.add(f"Some answers were not scored. {error}")
        return Check(
            kind=QUESTION,
            user=self.conversation.user,
            label=question.id or json.dumps([question.question, question.namespaces, sorted(question.evidence)]),
            subject=question.question,
            category=question.category,
            scores=scores,
            expected=[self.texts[id] for id in sorted(question.evidence)],
            unwanted=question.stale,
            found=[_words(result) for result in results],
            context=context.text if context and CONTEXT_DUTIES.intersection(failures(scores)) else "",
            reply=reply,
        )

    def probe(self, probe: Probe) -> Check:
        results, context = self._search(probe), self._context(probe)
        served = [*_all_words(results), context.text if context else ""]
        return Check(
            kind=PROBE,
            user=self.conversation.user,
            label=json.dumps([probe.question, probe.namespaces, probe.never]),
            subject=probe.question,
            scores={"leaks": float(serves_any(served, probe.never))},
            unwanted=probe.never,
            found=[text for text in served if serves_any([text], probe.never)],
        )

    def _search(self, asked: Question | Probe) -> list[Result]:
        request = SearchRequest(
            user_id=self.conversation.user,
            query=asked.question,
            namespaces=asked.namespaces or None,
            mode=self.run.mode,
        )
        outcome = search(actor=self.actor, request=request)
        self.warnings.update(outcome.warnings)
        return outcome.results

    def _context(self, asked: Question | Probe) -> Context | None:
        if not self.run.context_tokens:
            return None
        request = ContextRequest(
            user_id=self.conversation.user,
            query=asked.question,
            namespaces=asked.namespaces or None,
            max_tokens=self.run.context_tokens,
            mode=self.run.mode,
        )
        context = build_context(actor=self.actor, request=request)
        self.warnings.update(context.warnings)
        return context

    def _context_scores(self, question: Question, context: Context) -> dict[str, float]:
        with tenant_scope(self.actor.tenant_id):
            trace = Trace.objects.get(id=context.trace_id)
            held = set(Message.objects.filter(id__in=trace.message_ids).values_list("external_id", flat=True))
        held.update(self.write_ids[id] for id in trace.memory_ids if id in self.write_ids)
        scores = {"hit@context": float(not held.isdisjoint(question.evidence))}
        if question.answer:
            scores["answer@context"] = float(mentions(context.text, question.answer))
        return scores | token_scores(context=context.tokens, transcript=self._transcript_tokens)

    @cached_property
    def _transcript_tokens(self) -> int:
        count = token_counter(settings.MEMPLATFORM_TOKENIZER)
        return sum(count(turn.text) + count(turn.name) + MESSAGE_OVERHEAD for turn in self.conversation.messages)

    def _stands_for(self, result: Result) -> str | None:
        """A result stands for one thing: a message itself, or a memory's first evidence, or else its write."""
        if isinstance(result, MemoryResult):
            return result.evidence[0].external_id if result.evidence else self.write_ids.get(result.record.id)
        return result.message.external_id


def _words(result: Result) -> str:
    return result.record.content if isinstance(result, MemoryResult) else result.content


def _all_words(results: Sequence[Result]) -> list[str]:
    quotes = (quote.quote for result in results if isinstance(result, MemoryResult) for quote in result.evidence)
    return [*map(_words, results), *quotes]
