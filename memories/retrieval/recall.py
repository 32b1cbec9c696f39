"""Finds what answers a query: filter, then score, then read. It leaves the trace to its caller."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

import numpy as np
from django.utils import timezone

from memories.language.terms import terms
from memories.providers.embedder import EmbedderUnavailable, Vectors
from memories.providers.reranker import RerankerUnavailable
from memories.ranking import Candidates, Hit, rank
from memories.reranking import get_reranker
from memories.retrieval.eligibility import Reach, find_reach
from memories.retrieval.filters import parse_filters
from memories.retrieval.loading import Label, row_id
from memories.retrieval.query_vector import KEYWORDS_ONLY, finish_embedding
from memories.retrieval.request import THOROUGH, SearchRequest, usable_query
from memories.retrieval.rereading import Rereader
from memories.retrieval.results import Match, MessageResult, Result, read_results
from memories.retrieval.summary_places import is_summary, with_summaries_below
from memories.retrieval.vector_space import VectorSpace, vector_space
from memories.stopwatch import Stopwatch
from tenants.actors import Actor
from tenants.errors import Invalid
from tenants.rights import Scope
from tenants.scope import tenant_scope

MASKED_FLOOR = 0.25
NO_SPACE = ("", 0)
RANKED_AS_FAST = "The mode 'thorough' is not available, so 'fast' was used."


@dataclass(frozen=True)
class Recalled:
    results: list[Result]
    warnings: list[str]
    query: str
    """As it was used: clean, and without secrets."""
    user_id: UUID | None
    namespace_ids: frozenset[UUID] | None


@dataclass(frozen=True)
class _Question:
    actor: Actor
    request: SearchRequest
    reach: Reach
    text: str
    vector: Vectors | None
    space: VectorSpace | None
    now: datetime

    def read(self, matches: Sequence[Match]) -> list[Result | None]:
        names = self.reach.namespace_names
        return read_results(matches, actor=self.actor, request=self.request, namespaces=names, now=self.now)

    def read_in_own_scope(self, matches: Sequence[Match]) -> list[Result | None]:
        with tenant_scope(self.actor.tenant_id):
            return self.read(matches)


def recall(*, actor: Actor, request: SearchRequest, stopwatch: Stopwatch) -> Recalled:
    """Call it outside any transaction, since it calls models."""
    with recalling(actor=actor, request=request, stopwatch=stopwatch) as recalled:
        return recalled


@contextmanager
def recalling(*, actor: Actor, request: SearchRequest, stopwatch: Stopwatch) -> Iterator[Recalled]:
    """As `recall`, and leaves the tenant's scope open, which spares the trace a transaction of its own."""
    warnings: list[str] = []
    question = _ask(actor, request, stopwatch, warnings)
    reach, results = question.reach, None
    if request.mode == THOROUGH and reach.candidates:
        try:
            results = _best(question, stopwatch, question.read_in_own_scope, _rereader(question))
        except RerankerUnavailable as error:
            warnings.append(f"{RANKED_AS_FAST} {error}")
    with tenant_scope(actor.tenant_id):
        if results is None:
            results = _best(question, stopwatch, question.read, None)
        yield Recalled(results, warnings, question.text, reach.user_id, reach.namespace_ids)


def _ask(actor: Actor, request: SearchRequest, stopwatch: Stopwatch, warnings: list[str]) -> _Question:
    actor.require(Scope.READ)
    query = usable_query(request.query)
    if not query:
        raise Invalid("The query is blank.", field="query")
    conditions = parse_filters(request.filters)
    now = timezone.now()
    space = embedding = vector = None
    try:
        space = vector_space()
        embedding = request.embeddings.start(query, space)
    except EmbedderUnavailable as error:
        warnings.append(f"{KEYWORDS_ONLY} {error}")
    with stopwatch.stage("scope"), tenant_scope(actor.tenant_id):
        identity = space.identity if space else NO_SPACE
        reach = find_reach(actor=actor, request=request, conditions=conditions, space=identity, now=now)
    if embedding:
        with stopwatch.stage("embed"):
            vector = finish_embedding(embedding, reach.candidates, warnings)
    return _Question(actor, request, reach, query, vector, space, now)


def _rereader(question: _Question) -> Rereader:
    unquoted, candidates = replace(question, request=replace(question.request, quoted=False)), question.reach.candidates

    def fetch(entries: Sequence[tuple[int, int]]) -> list[Result | None]:
        return unquoted.read_in_own_scope([_match(candidates[at], Hit(at, entry, 0, {})) for at, entry in entries])

    return Rereader(reranker=get_reranker(), query=question.text, fetch=fetch)


def _best(
    question: _Question,
    stopwatch: Stopwatch,
    read: Callable[[Sequence[Match]], list[Result | None]],
    rereader: Rereader | None,
) -> list[Result]:
    """Rank and read, and again without what could not be shown, until `top_k` is reached or nothing is left."""
    request, candidates = question.request, question.reach.candidates
    limit, asked = request.top_k, set(terms(question.text))
    summaries: list[Result] = []
    known: dict[tuple[UUID, int], Result | None] = {}
    while candidates:
        with stopwatch.stage("rank"):
            hits = rank(
                candidates,
                query=question.text,
                vector=question.vector,
                now=request.as_of or question.now,
                limit=limit,
                min_score=request.min_score,
                scale=question.space.scale if question.space else None,
                read=rereader,
            )
            matches = [_match(candidates[hit.origin], hit) for hit in hits]
        with stopwatch.stage("read"):
            if unread := [match for match in matches if (match.id, match.start) not in known]:
                known |= {(match.id, match.start): result for match, result in zip(unread, read(unread), strict=True)}
        shown = [_as_shown(known[match.id, match.start], match, asked, request.min_score) for match in matches]
        dropped = [hit for hit, result in zip(hits, shown, strict=True) if result is None or is_summary(result)]
        results = [result for result in shown if result and not is_summary(result)]
        results.sort(key=lambda result: -result.match.score)
        summaries += [result for result in shown if result and is_summary(result)]
        if not dropped or len(results) >= request.top_k:
            return with_summaries_below(results, summaries)[: request.top_k]
        candidates = [_without(part, [h.id for h in dropped if h.origin == at]) for at, part in enumerate(candidates)]
        limit += 2 * len(dropped) + limit // 4
    return []


def _as_shown(result: Result | None, match: Match, asked: set[str], min_score: float) -> Result | None:
    """A passage was ranked on all its words. It keeps that score only if the masked ones were not what matched."""
    if not (isinstance(result, MessageResult) and result.masked):
        return result if result is None or result.match is match else replace(result, match=match)
    matched = asked.intersection(terms(result.message.content[match.start : match.end]))
    kept = len(asked.intersection(terms(result.content))) / len(matched) if matched else 0
    score = round(match.score * max(MASKED_FLOOR, min(kept, 1)), 4)
    return replace(result, match=replace(match, score=score)) if score >= min_score else None


def _match(part: Candidates, hit: Hit) -> Match:
    index = part.index
    [row] = (row for row in np.flatnonzero(index.ids == hit.id) if index.alive[row])
    labels = index.columns["labels"][row].tolist()
    key, prefix, start, end = (labels[label] for label in (Label.ROW, Label.ROW_PREFIX, Label.START, Label.END))
    return Match(
        id=row_id(prefix=prefix, key=key),
        is_memory=bool(index.is_memory[row]),
        start=start,
        end=end,
        score=round(hit.score, 4),
        signals={name: round(part, 3) for name, part in hit.signals.items()},
    )


def _without(part: Candidates, ids: list[int]) -> Candidates:
    kept = ~part.index.mask(ids)
    return Candidates(part.index, kept if part.eligible is None else kept & part.eligible)
