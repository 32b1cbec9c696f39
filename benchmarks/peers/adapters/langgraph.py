"""LangGraph's PostgresStore with its default vector index. It takes no dates."""

from langchain_core.embeddings import Embeddings
from langgraph.store.base import PutOp
from langgraph.store.postgres import PostgresStore
from psycopg import Connection
from psycopg.rows import dict_row

from benchmarks.peers.adapters import Message, Setup
from benchmarks.peers.adapters.embedding import SharedModel


class Embedding(Embeddings):
    """The store embeds queries as documents too, so the adapter says which it is about to send."""

    def __init__(self, model: SharedModel) -> None:
        self._model = model
        self.loading = False

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self._model.passage(text) if self.loading else self._model.query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        return self._model.query(text)


class Adapter:
    distribution = "langgraph-checkpoint-postgres"

    def __init__(self, setup: Setup) -> None:
        model = SharedModel(setup)
        self._embedding = Embedding(model)
        # As PostgresStore.from_conn_string connects.
        connection = Connection.connect(setup.database_url, autocommit=True, prepare_threshold=0, row_factory=dict_row)
        index = {"dims": model.dimensions, "embed": self._embedding, "fields": ["text"]}
        self._store = PostgresStore(connection, index=index)
        self._store.setup()

    def load(self, *, user: str, messages: list[Message]) -> None:
        self._embedding.loading = True
        self._store.batch([PutOp(_namespace(user), message["id"], {"text": message["text"]}) for message in messages])
        self._embedding.loading = False

    def search(self, *, user: str, query: str, limit: int) -> list[str]:
        return [item.key for item in self._store.search(_namespace(user), query=query, limit=limit)]


def _namespace(user: str) -> tuple[str, str]:
    """A label may hold no dot, and one user's must not be a prefix of another's."""
    return user.encode().hex(), "memories"
