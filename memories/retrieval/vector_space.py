"""The embedding model in use, with what search must know of it before it compares any vectors."""

from dataclasses import dataclass
from functools import lru_cache

from memories.embedding import KEPT_MODELS, get_embedder
from memories.providers.embedder import Embedder
from memories.ranking import SimilarityScale, measure_similarity_scale


@dataclass(frozen=True)
class VectorSpace:
    """An endpoint may serve a new model under an old name, so the size of its vectors is part of its identity."""

    embedder: Embedder
    dimensions: int
    scale: SimilarityScale

    @property
    def identity(self) -> tuple[str, int]:
        return self.embedder.model_id, self.dimensions


def vector_space() -> VectorSpace:
    """Calls the model on first use, so keep it out of transactions. Raises EmbedderUnavailable."""
    return _measure(get_embedder())  # type: ignore[arg-type]  # hashed by identity


@lru_cache(maxsize=KEPT_MODELS)
def _measure(embedder: Embedder) -> VectorSpace:
    dimensions = embedder.embed_queries(["size"]).shape[1]
    scale = measure_similarity_scale(embed_queries=embedder.embed_queries, embed_passages=embedder.embed_passages)
    return VectorSpace(embedder, dimensions, scale)
