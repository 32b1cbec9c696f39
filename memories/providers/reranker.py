"""What the rest of the product needs from a model that reads a query and a text together."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol


class RerankerUnavailable(Exception):
    """The model cannot answer now. The message names the cause and never holds the text."""


class Reranker(Protocol):
    @property
    def model_id(self) -> str: ...

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """For each text, the finite log-odds that it answers the query."""


def load_reranker(*, model: str, cache_dir: Path) -> Reranker:
    """`model` is a hub name or a folder."""
    # Imported on demand, so that a process holds only the libraries that it uses.
    from memories.providers.cross_encoder import CrossEncoder
    from memories.providers.model_files import prepare_model

    try:
        return CrossEncoder(prepare_model(model=model, cache_dir=cache_dir.expanduser()))
    except Exception as error:  # The hub, safetensors and onnxruntime share no narrower base class.
        cause = f"{type(error).__name__}: {error}"
        raise RerankerUnavailable(f"The reranking model {model!r} could not be loaded. {cause}") from error
