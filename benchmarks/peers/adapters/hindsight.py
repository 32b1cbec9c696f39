"""Hindsight's engine with no LLM, so that it keeps each message as a chunk, and with a cross-encoder."""

import asyncio
from datetime import datetime
from pathlib import Path

import psycopg2
from hindsight_api import MemoryEngine, RequestContext
from hindsight_api.engine.cross_encoder import CrossEncoderModel
from hindsight_api.engine.embeddings import Embeddings
from hindsight_api.engine.memory_engine import Budget

from benchmarks.peers.adapters import Message, Setup
from benchmarks.peers.adapters.embedding import SharedModel
from memories.providers.reranker import load_reranker


class Embedding(Embeddings):
    provider_name = "local"

    def __init__(self, model: SharedModel) -> None:
        self._model = model

    @property
    def dimension(self) -> int:
        return self._model.dimensions

    async def initialize(self) -> None:
        """The model is loaded already."""

    async def encode(self, texts: list[str]) -> list[list[float]]:
        return [self._model.passage(text) for text in texts]

    async def encode_query(self, texts: list[str]) -> list[list[float]]:
        return [self._model.query(text) for text in texts]


class Reranking(CrossEncoderModel):
    provider_name = "local"

    def __init__(self, setup: Setup) -> None:
        self._model = load_reranker(model=setup.reranker, cache_dir=Path(setup.cache_dir))

    async def initialize(self) -> None:
        """The model is loaded already."""

    async def _predict(self, pairs: list[tuple[str, str]]) -> list[float]:
        return [self._model.score(query, [text])[0] for query, text in pairs]


class Adapter:
    distribution = "hindsight-api-slim"

    def __init__(self, setup: Setup) -> None:
        self._run = asyncio.new_event_loop().run_until_complete
        self._engine = MemoryEngine(
            db_url=setup.database_url, embeddings=Embedding(SharedModel(setup)), cross_encoder=Reranking(setup)
        )
        self._run(self._engine.initialize())
        self._database = psycopg2.connect(setup.database_url)
        self._message_of: dict[str, str] = {}

    def load(self, *, user: str, messages: list[Message]) -> None:
        contents = [
            {
                "content": message["text"],
                "event_date": message["time"] and datetime.fromisoformat(message["time"]),
                "metadata": {"message": message["id"]},
            }
            for message in messages
        ]
        self._run(self._engine.retain_batch_async(user, contents, request_context=RequestContext()))
        # Recall leaves the metadata out of some results, so it is read from the table.
        with self._database, self._database.cursor() as cursor:
            cursor.execute("SELECT id::text, metadata ->> 'message' FROM memory_units WHERE bank_id = %s", [user])
            self._message_of.update(cursor.fetchall())
        if not all(self._message_of.values()):
            raise RuntimeError("Hindsight stored a unit that names no message.")

    def search(self, *, user: str, query: str, limit: int) -> list[str]:
        # The budget is the default of its HTTP API.
        found = self._run(self._engine.recall_async(user, query, budget=Budget.MID, request_context=RequestContext()))
        return [self._message_of[fact.id] for fact in found.results[:limit]]
