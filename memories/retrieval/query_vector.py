"""A query's vector, and what a search must say when it has to do without one."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np
from django.conf import settings

from memories.providers.embedder import EmbedderUnavailable, Vectors
from memories.ranking import Candidates, query_to_embed
from memories.retrieval.loading import Label
from memories.retrieval.vector_space import VectorSpace

KEYWORDS_ONLY = "Only keywords were searched."

Embedding = Callable[[], Vectors]


class Embeddings:
    """Those of one request's queries, each made once.

    A model in this process works while the database is asked what there is to search. An endpoint is paid by the
    call, so it is not called until there is something to compare with.
    """

    def __init__(self) -> None:
        self._started: dict[tuple[str, tuple[str, int]], Embedding] = {}

    def start(self, query: str, space: VectorSpace) -> Embedding:
        key = (query, space.identity)
        if key not in self._started:
            embed = partial(space.embedder.embed_queries, [query_to_embed(query)])
            self._started[key] = cache(embed) if settings.MEMPLATFORM_EMBEDDING_URL else _threads().submit(embed).result
        return self._started[key]


def finish_embedding(embedding: Embedding, candidates: Sequence[Candidates], warnings: list[str]) -> Vectors | None:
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
        return embedding()[0]
    except EmbedderUnavailable as error:
        warnings.append(f"{KEYWORDS_ONLY} {error}")
        return None


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(settings.MEMPLATFORM_WEB_THREADS, thread_name_prefix="embed-query")
