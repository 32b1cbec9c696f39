"""An embedding model that runs in this process."""

from collections.abc import Callable, Sequence

import numpy as np

from memories.providers.embedder import EmbedderUnavailable, Vectors, unit_rows
from memories.providers.encoder import Encoder
from memories.providers.model_files import ModelFiles
from memories.providers.prefixes import prefixes_for

Pooling = Callable[[Vectors], Vectors]

POOLINGS: dict[str, Pooling] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "cls": lambda tokens: tokens[0],
}


class LocalEmbedder:
    def __init__(self, files: ModelFiles) -> None:
        self.model_id = files.model_id
        self._encoder = Encoder(files)
        self._pool: Pooling = np.asarray if self._encoder.pools_itself else _pooling_of(files)
        self._prefixes = prefixes_for(files.model_id, files.read("config_sentence_transformers.json").get("prompts"))
        self.dimensions = self._encoder.encode("probe").shape[-1]

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        return self._embed(self._prefixes.query, texts)

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self._embed(self._prefixes.passage, texts)

    def _embed(self, prefix: str, texts: Sequence[str]) -> Vectors:
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for index, text in enumerate(texts):
            vectors[index] = self._pool(self._encoder.encode(prefix + text))
        return unit_rows(vectors)


def _pooling_of(files: ModelFiles) -> Pooling:
    if any(module["type"].endswith(".Dense") for module in files.read("modules.json")):
        raise EmbedderUnavailable("The model ends in a dense layer that its ONNX graph does not include.")
    config = files.read("1_Pooling/config.json")
    flagged = [key.split("_")[2] for key, chosen in config.items() if key.startswith("pooling_mode_") and chosen]
    # ONNX conversions often drop the pooling file. The bge family then still needs its first token.
    usual = "cls" if "bge-" in files.model_id.lower() else "mean"
    mode = config.get("pooling_mode") or "+".join(flagged) or usual
    if mode not in POOLINGS:
        raise EmbedderUnavailable(f"The model pools by {mode!r}; only mean and CLS pooling are supported.")
    return POOLINGS[mode]
