"""The product's default embedding model, run by the product's own code."""

import sqlite3
from pathlib import Path

import numpy as np

from benchmarks.peers.adapters import Setup
from memories.providers.loading import EmbedderConfig, load_embedder


class SharedModel:
    """Passages' vectors are shared between the peers of a run. A query is always embedded anew."""

    def __init__(self, setup: Setup) -> None:
        self._embedder = load_embedder(EmbedderConfig(cache_dir=Path(setup.cache_dir)))
        self._known = sqlite3.connect(Path(setup.scratch) / "vectors.sqlite", isolation_level=None)
        self._known.executescript(
            "PRAGMA synchronous = off; CREATE TABLE IF NOT EXISTS vectors (text PRIMARY KEY, data)"
        )
        self.dimensions = len(self.query("probe"))

    def query(self, text: str) -> list[float]:
        return self._embedder.embed_queries([text])[0].tolist()

    def passage(self, text: str) -> list[float]:
        if row := self._known.execute("SELECT data FROM vectors WHERE text = ?", [text]).fetchone():
            return np.frombuffer(row[0], np.float32).tolist()
        vector = self._embedder.embed_passages([text])[0]
        self._known.execute("INSERT INTO vectors VALUES (?, ?)", [text, vector.tobytes()])
        return vector.tolist()
