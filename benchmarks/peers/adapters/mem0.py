"""mem0 on pgvector, with its hybrid search, storing messages as they are."""

from pathlib import Path

from mem0 import Memory
from mem0.embeddings.base import EmbeddingBase
from mem0.utils.spacy_models import get_nlp_full, get_nlp_lemma

from benchmarks.peers.adapters import Message, Setup
from benchmarks.peers.adapters.embedding import SharedModel


class Embedding(EmbeddingBase):
    def __init__(self, model: SharedModel) -> None:
        super().__init__()
        self._model = model

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self._model.passage(text) if memory_action == "add" else self._model.query(text)


class Adapter:
    distribution = "mem0ai"

    def __init__(self, setup: Setup) -> None:
        if not (get_nlp_full() and get_nlp_lemma()):
            raise RuntimeError("spaCy's model did not load, and mem0 would search without it.")
        model = SharedModel(setup)
        store = {"connection_string": setup.database_url, "embedding_model_dims": model.dimensions}
        never_called = {"provider": "openai", "config": {"api_key": "unused"}}
        self._memory = Memory.from_config(
            {
                "vector_store": {"provider": "pgvector", "config": store},
                "llm": never_called,
                "embedder": never_called,
                "history_db_path": str(Path(setup.scratch) / "mem0-history.sqlite"),
            }
        )
        self._memory.embedding_model = Embedding(model)

    def load(self, *, user: str, messages: list[Message]) -> None:
        for message in messages:
            # The open-source library refuses `timestamp`, but keeps a `created_at`.
            dated = {"created_at": message["time"]} if message["time"] else {}
            self._memory.add(message["text"], user_id=user, metadata={"message": message["id"], **dated}, infer=False)

    def search(self, *, user: str, query: str, limit: int) -> list[str]:
        found = self._memory.search(query, filters={"user_id": user}, top_k=limit)
        return [result["metadata"]["message"] for result in found["results"]]
