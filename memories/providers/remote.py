"""An embedding model behind an OpenAI-compatible endpoint."""

import json
import time
from collections.abc import Sequence
from http import HTTPStatus

import numpy as np

from memories.providers.embedder import EmbedderUnavailable, Vectors, unit_rows
from memories.providers.endpoint import Endpoint, EndpointError
from memories.providers.prefixes import prefixes_for

# The whole of one request. Someone is waiting for a query; passages are embedded in the background.
QUERY_SECONDS = 5.0
PASSAGE_SECONDS = 30.0
PAUSE_SECONDS = 5.0
LONGEST_TEXT = 2000
REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)


class InputRefused(EmbedderUnavailable):
    """The endpoint is up but will not take this input, which may be too large for it."""


class RemoteEmbedder:
    def __init__(self, *, url: str, model: str, api_key: str, dimensions: int | None, batch: int) -> None:
        self.model_id = f"{model}@{dimensions}" if dimensions else model
        try:
            self._endpoint = Endpoint(base_url=url, path="/embeddings", api_key=api_key)
        except EndpointError as error:
            raise EmbedderUnavailable(f"The embedding URL {error}.") from None
        # vLLM refuses `dimensions` for most models, so it is sent only when the operator asks for it.
        self._options = {"model": model, "encoding_format": "float"} | (
            {"dimensions": dimensions} if dimensions else {}
        )
        self._prefixes = prefixes_for(model)
        self._dimensions = dimensions
        self._batch = batch
        self._paused_until = 0.0
        self._failure = ""

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        return self._embed(self._prefixes.query, texts, QUERY_SECONDS)

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self._embed(self._prefixes.passage, texts, PASSAGE_SECONDS)

    def _embed(self, prefix: str, texts: Sequence[str], seconds: float) -> Vectors:
        if not texts:
            return np.empty((0, self._dimensions or 0), np.float32)
        if time.monotonic() < self._paused_until:
            raise EmbedderUnavailable(self._failure)
        # Endpoints refuse empty input, and some refuse what overflows the model instead of cutting it.
        inputs = [(prefix + text[:LONGEST_TEXT]).encode(errors="replace").decode().strip() or "." for text in texts]
        try:
            return self._embed_in_batches(inputs, seconds)
        except InputRefused:
            raise  # One bad text must not take the model away from everyone else.
        except EmbedderUnavailable as error:
            self._failure = str(error)
            self._paused_until = time.monotonic() + PAUSE_SECONDS
            raise

    def _embed_in_batches(self, inputs: list[str], seconds: float) -> Vectors:
        rows: list[Vectors] = []
        size = self._batch
        while len(rows) < len(inputs):
            batch = inputs[len(rows) : len(rows) + size]
            try:
                rows.extend(self._read_vectors(self._post(batch, seconds), len(batch)))
            except InputRefused:
                if len(batch) == 1:
                    raise
                size = len(batch) // 2
        self._batch = size
        return np.stack(rows)

    def _post(self, batch: list[str], seconds: float) -> bytes:
        try:
            reply = self._endpoint.post(self._options | {"input": batch}, seconds=seconds)
        except EndpointError as error:
            raise EmbedderUnavailable(f"The embedding endpoint {error}.") from None
        if reply.status != HTTPStatus.OK:
            failure = InputRefused if reply.status in REFUSALS else EmbedderUnavailable
            raise failure(f"The embedding endpoint answered HTTP {reply.status}.")
        return reply.body

    def _read_vectors(self, body: bytes, count: int) -> Vectors:
        try:
            items = json.loads(body)["data"]
            # Some servers leave out an index of zero, or every index.
            by_index = {item.get("index", 0): item["embedding"] for item in items}
            if not any("index" in item for item in items):
                by_index = dict(enumerate(item["embedding"] for item in items))
            vectors = np.array([by_index[index] for index in range(len(items))], np.float64)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise EmbedderUnavailable("The embedding endpoint's answer is not a list of embeddings.") from None
        if vectors.ndim != 2 or len(vectors) != count:
            raise EmbedderUnavailable(f"The embedding endpoint did not return one vector for each of {count} texts.")
        if self._dimensions not in (None, vectors.shape[1]):
            raise EmbedderUnavailable(
                f"The embedding endpoint returned {vectors.shape[1]} dimensions, not {self._dimensions}."
            )
        rows = unit_rows(vectors)
        self._dimensions = rows.shape[1]
        return rows
