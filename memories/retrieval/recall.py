"""Finds what answers a query: filter, then score, then read. It leaves the trace to its caller."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

import numpy as np
from django.utils import timezone

from memories.language.terms import terms
from memories.providers.embedder import EmbedderUnavailable, Vectors
from memories.providers.reranker import RerankerUnavailable
from memories.ranking import Candidates, Hit, query_to_embed, rank
from memories.reranking import get_reranker
from memories.retrieval.eligibility import Reach, find_reach
from memories.retrieval.filters import parse_filters
from memories.retrieval.loading import Label, row_id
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
KEYWORDS_ONLY = "Only keywords were searched."
RANKED_AS_FAST = "The mode 'thorough' is not available, so 'fast' was used."


@dataclass(frozen=True)
class Recalled:
    results: list[Result]
    warnings: list[str]
    query: str
    """As it was used: clean, and without secrets."""
    user_id: UUID | None
    namespace_ids: frozenset[UUID] | None


def recall(*, actor: Actor, request: SearchRequest, stopwatch: Stopwatch) -> Recalled:
    """Call it outside any transaction, since it calls models."""
    actor.require(Scope.READ)
    query = usable_query(request.query)
    if not query:
        raise Invalid("The query is blank.", field="query")
    conditions = parse_filters(request.filters)
    now = timezone.now()
    warnings = []

    space = vector = None
    try:
        space = vector_space()
    except EmbedderUnavailable as error:
        warnings.append(f"{KEYWORDS_ONLY} {error}")
    with stopwatch.stage("scope"), tenant_scope(actor.tenant_id):
        identity = space.identity if space else NO_SPACE
        reach = find_reach(actor=actor, request=request, conditions=conditions, space=identity, now=now)
    if space:
        with stopwatch.stage("embed"):
            vector = _embed_query(query, reach.candidates, space, warnings)
    question = _Question(query, vector, space, now)
    try:
        thorough = request.mode == THOROUGH and reach.candidates
        reader = _reader(actor, request, reach, question) if thorough else None
        results = _best(actor, request, reach, question, stopwatch, reader)
    except RerankerUnavailable as error:
        warnings.append(f"{RANKED_AS_FAST} {error}")
        results = _best(actor, request, reach, question, stopwatch, None)
    return Recalled(results, warnings, query, reach.user_id, reach.namespace_ids)


def _embed_query(
    query: str, candidates: Sequence[Candidates], space: VectorSpace, warnings: list[str]
) -> Vectors | None:
    total = usable = embedded = 0
    for part in candidates:
        rows = part.rows()
        total += len(rows)
        usable += int(np.count_nonzero(part.index.columns["has_vector"][rows]))
        embedded += int(np.count_nonzero(part.index.labels(Label.EMBEDDED)[rows]))
    if embedded > usable:
        warnings.append(
            f"{embedded - usable} of {total} entries were searched by keywords only, as another embedding model made "
            "their vectors. Run `memplatform reindex`."
        )
    if total > embedded:
        warnings.append(
            f"{total - embedded} of {total} entries were searched by keywords only, as they await a vector."
        )
    if not usable:
        return None
    try:
        return space.embedder.embed_queries([query_to_embed(query)])[0]
    except EmbedderUnavailable as error:
        warnings.append(f"{KEYWORDS_ONLY} {error}")
        return None


@dataclass(frozen=True)
class _Question:
    text: str
    vector: Vectors | None
    space: VectorSpace | None
    now: datetime


def _reader(actor: Actor, request: SearchRequest, reach: Reach, question: _Question) -> Rereader:
    def fetch(entries: Sequence[tuple[int, int]]) -> list[Result | None]:
        matches = [_match(reach.candidates[origin], Hit(origin, entry, 0, {})) for origin, entry in entries]
        return _read(actor, replace(request, quoted=False), reach, question, matches)

    return Rereader(reranker=get_reranker(), query=question.text, fetch=fetch)


def _read(
    actor: Actor, request: SearchRequest, reach: Reach, question: _Question, matches: Sequence[Match]
) -> list[Result | None]:
    with tenant_scope(actor.tenant_id):
        return read_results(matches, actor=actor, request=request, namespaces=reach.namespace_names, now=question.now)


def _best(
    actor: Actor,
    request: SearchRequest,
    reach: Reach,
    question: _Question,
    stopwatch: Stopwatch,
    reader: Rereader | None,
) -> list[Result]:
    """Rank and read, and again without what could not be shown, until `top_k` is reached or nothing is left."""
    candidates, limit, asked = reach.candidates, request.top_k, set(terms(question.text))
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
                read=reader,
            )
            matches = [_match(candidates[hit.origin], hit) for hit in hits]
        with stopwatch.stage("read"):
            if unread := [match for match in matches if (match.id, match.start) not in known]:
                found = _read(actor, request, reach, question, unread)
                known |= {(match.id, match.start): result for match, result in zip(unread, found, strict=True)}
        read = [_as_shown(known[match.id, match.start], match, asked, request.min_score) for match in matches]
        dropped = [hit for hit, result in zip(hits, read, strict=True) if result is None or is_summary(result)]
        results = [result for result in read if result and not is_summary(result)]
        results.sort(key=lambda result: -result.match.score)
        summaries += [result for result in read if result and is_summary(result)]
        if not dropped or len(results) >= request.top_k:
            return with_summaries_below(results, summaries)[: request.top_k]
        candidates = [_without(part, [h.id for h in dropped if h.origin == at]) for at, part in enumerate(candidates)]
        limit += 2 * len(dropped) + limit // 4
    return []


def _as_shown(result: Result | None, match: Match, asked: set[str], min_score: float) -> Result | None:
    """A passage was ranked on all its words. It keeps that score only if the masked ones were not what matched."""
    if not (isinstance(result, MessageResult) and result.masked):
        return result and replace(result, match=match)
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
