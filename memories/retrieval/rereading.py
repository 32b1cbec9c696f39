"""Hands the best entries of a thorough search to the cross-encoder, in the words that would be served."""

from collections.abc import Callable, Sequence

from memories.providers.reranker import Reranker
from memories.ranking import Excerpt, query_to_embed, text_to_read
from memories.retrieval.results import MessageResult, Result

Fetch = Callable[[Sequence[tuple[int, int]]], Sequence[Result | None]]
"""Reads entries, named by origin and id, in a transaction that ends before it returns."""


class Rereader:
    """Serves one search. It keeps its scores, since a search ranks again when a result cannot be shown."""

    def __init__(self, *, reranker: Reranker, query: str, fetch: Fetch) -> None:
        self._reranker, self._query, self._fetch = reranker, query_to_embed(query), fetch
        self._scores: dict[Excerpt, float | None] = {}

    def __call__(self, excerpts: Sequence[Excerpt]) -> list[float | None]:
        if unread := [excerpt for excerpt in excerpts if excerpt not in self._scores]:
            texts = self._texts(unread)
            scores = self._reranker.score(self._query, list(texts.values()))
            self._scores |= dict.fromkeys(unread) | dict(zip(texts, scores, strict=True))
        return [self._scores[excerpt] for excerpt in excerpts]

    def _texts(self, excerpts: Sequence[Excerpt]) -> dict[Excerpt, str]:
        results = self._fetch([(excerpt.origin, excerpt.id) for excerpt in excerpts])
        replies = {excerpt: (excerpt.origin, excerpt.answers) for excerpt in excerpts if excerpt.answers is not None}
        turns = zip(replies, self._fetch(list(replies.values())) if replies else [], strict=True)
        before = {excerpt: turn.content for excerpt, turn in turns if isinstance(turn, MessageResult)}
        return {
            excerpt: _text(result, before.get(excerpt, ""), self._query)
            for excerpt, result in zip(excerpts, results, strict=True)
            if result
        }


def _text(result: Result, before: str, query: str) -> str:
    if isinstance(result, MessageResult):
        return text_to_read(result.content, speaker=result.message.name, before=before, query=query)
    return result.record.content
