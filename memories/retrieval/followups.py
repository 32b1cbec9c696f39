"""Recall within a conversation, where "and Hangzhou?" means the last question again, about Hangzhou."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from memories.language.followups import FollowUp, complete, leans_on_context
from memories.language.terms import terms
from memories.models import Message, Role
from memories.retrieval.masking import masked_text, masks_of
from memories.retrieval.recall import Recalled, recalling
from memories.retrieval.request import SearchRequest, usable_query
from memories.retrieval.results import MemoryResult, Result
from memories.stopwatch import Stopwatch
from tenants.actors import Actor
from tenants.scope import tenant_scope

RECENT_TURNS = 4
OFF_SUBJECT = 0.25


def recall_in_conversation(*, actor: Actor, request: SearchRequest, stopwatch: Stopwatch) -> Recalled:
    with recalling_in_conversation(actor=actor, request=request, stopwatch=stopwatch) as recalled:
        return recalled


@contextmanager
def recalling_in_conversation(*, actor: Actor, request: SearchRequest, stopwatch: Stopwatch) -> Iterator[Recalled]:
    """It leaves the tenant's scope open, as `recalling` does."""
    follow_up, recent = _follow_up(actor, request)
    asked = replace(request, query=follow_up.query, top_k=2 * request.top_k + len(recent)) if follow_up else request
    with recalling(actor=actor, request=asked, stopwatch=stopwatch) as recalled:
        yield _narrowed(recalled, request, follow_up, recent) if follow_up else recalled


def _follow_up(actor: Actor, request: SearchRequest) -> tuple[FollowUp | None, list[Message]]:
    """With the user's recent turns, the latest first."""
    if not (request.session_id and leans_on_context(request.query)):
        return None, []
    with tenant_scope(actor.tenant_id):
        said = actor.visible(Message.objects.filter(user__external_id=request.user_id, role=Role.USER))
        recent = list(said.filter(session__external_id=request.session_id).order_by("-position")[:RECENT_TURNS])
        masks = masks_of(recent)
    return complete(request.query, [masked_text(turn.content, masks.get(turn.id, [])).text for turn in recent]), recent


def _narrowed(recalled: Recalled, request: SearchRequest, follow_up: FollowUp, recent: Sequence[Message]) -> Recalled:
    # The question that lent its words matches them best of all, and answers nothing.
    questions = {turn.id for turn in recent if turn.content.rstrip()[-1:] in "?？" or leans_on_context(turn.content)}
    results = [result for result in recalled.results if result.match.id not in questions]
    if any(_is_about(result, follow_up.subject) for result in results):
        results = [result if _is_about(result, follow_up.subject) else _demoted(result) for result in results]
        results.sort(key=lambda result: -result.match.score)
    results = [result for result in results if result.match.score >= request.min_score]
    return replace(recalled, results=results[: request.top_k], query=usable_query(request.query))


def text_of(result: Result) -> str:
    return result.record.content if isinstance(result, MemoryResult) else result.content


def _is_about(result: Result, subject: frozenset[str]) -> bool:
    return bool(subject) and 2 * len(subject.intersection(terms(text_of(result)))) > len(subject)


def _demoted(result: Result) -> Result:
    return replace(result, match=replace(result.match, score=round(result.match.score * OFF_SUBJECT, 4)))
