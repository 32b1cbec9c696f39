"""What the query calls for, with one wider search when the first finds too little."""

from contextlib import suppress
from dataclasses import dataclass, replace

from memories.embedding import local_model_is_loaded
from memories.language.followups import associations
from memories.language.terms import terms
from memories.providers.embedder import EmbedderUnavailable
from memories.retrieval.context.request import ContextRequest
from memories.retrieval.followups import recall_in_conversation, text_of
from memories.retrieval.recall import recall
from memories.retrieval.request import FAST, MEMORIES, MESSAGES, SearchRequest, usable_query
from memories.retrieval.results import MemoryResult, Result
from memories.retrieval.vector_space import vector_space
from memories.stopwatch import Stopwatch
from tenants.actors import Actor

TOKENS_PER_RESULT = 35
FEWEST_RESULTS, MOST_RESULTS = 10, 60
ENOUGH = 2
WIDENED_MIN_SCORE = 0.5


@dataclass
class Relevant:
    results: list[Result]
    irrelevant: list[Result]
    warnings: list[str]
    widened: bool = False

    def add(self, more: list[Result]) -> None:
        known = {result.match.id for result in self.results}
        self.results += [result for result in more if result.match.id not in known]
        known.update(result.match.id for result in more)
        self.irrelevant = [result for result in self.irrelevant if result.match.id not in known]


def prepare_search(request: ContextRequest) -> SearchRequest:
    """A query that the caller gave is embedded from now on, while the conversation is read."""
    asked = SearchRequest(
        query=usable_query(request.query or ""),
        user_id=request.user_id,
        session_id=request.session_id,
        namespaces=request.namespaces,
        filters=request.filters,
        mode=request.mode,
        quoted=False,
        top_k=min(MOST_RESULTS, max(FEWEST_RESULTS, request.max_tokens // TOKENS_PER_RESULT)),
    )
    if asked.query and local_model_is_loaded():  # A model that hangs must not be waited for twice.
        with suppress(EmbedderUnavailable):  # The search will say so.
            asked.embeddings.start(asked.query, vector_space())
    return asked


def find_relevant(
    actor: Actor, request: ContextRequest, asked: SearchRequest, *, recent: str, in_session: bool, stopwatch: Stopwatch
) -> Relevant:
    """`recent` is what the user said just before. With `in_session`, this session's turns get a search of their own."""

    def fair(results: list[Result]) -> list[Result]:
        return [result for result in results if result.match.score >= request.min_score]

    recalled = recall_in_conversation(actor=actor, request=asked, stopwatch=stopwatch)
    relevant = Relevant([], recalled.results, recalled.warnings)
    if in_session:
        turns = replace(asked, include=[MESSAGES], filters={"session_id": request.session_id}, top_k=FEWEST_RESULTS)
        relevant.add(fair(recall_in_conversation(actor=actor, request=turns, stopwatch=stopwatch).results))
    relevant.add(fair(recalled.results))

    related, related_terms = associations(asked.query)
    lead = "" if relevant.results else recent
    few_memories = sum(isinstance(result, MemoryResult) for result in relevant.results) < ENOUGH
    if recalled.results and few_memories and (related or lead):
        # A cross-encoder reads questions, and this is a bag of words.
        words = f"{lead} {asked.query.rstrip('?？')} {related}"
        wider = replace(asked, query=words, include=[MEMORIES], top_k=FEWEST_RESULTS, mode=FAST)
        found = recall(actor=actor, request=wider, stopwatch=stopwatch).results
        # Borrowed words match more loosely, so what they find must match them well or name the topic outright.
        least = max(request.min_score, WIDENED_MIN_SCORE)
        relevant.add([r for r in found if r.match.score >= least or related_terms.intersection(terms(text_of(r)))])
        relevant.widened = True
    return relevant
