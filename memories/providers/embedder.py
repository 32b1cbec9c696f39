"""What the rest of the product needs from an embedding model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class EmbedderUnavailable(Exception):
    """The model cannot answer now. The message names the cause and never holds the text."""


class Embedder(Protocol):
    @property
    def model_id(self) -> str:
        """Names the vector space. Vectors made under two ids are never compared."""

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        """One finite row of unit length per text."""

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """As `embed_queries`, for stored text."""
