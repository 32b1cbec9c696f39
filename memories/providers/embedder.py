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


def unit_rows(vectors: NDArray[np.floating]) -> Vectors:
    """Scale each row to length one. A zero or NaN row would pass every score filter in PostgreSQL."""
    with np.errstate(over="ignore"):
        lengths = np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise EmbedderUnavailable("The embedding model returned a zero or non-finite vector.")
    return (vectors / lengths).astype(np.float32)
