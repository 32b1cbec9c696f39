"""Runs a transformer's tokenizer and graph on onnxruntime."""

import os
from collections.abc import Iterator, Sequence

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from memories.providers.embedder import Vectors
from memories.providers.model_files import ModelFiles

# Larger batches are no faster on a CPU, and onnxruntime keeps the memory that its largest batch needed.
BATCH_TOKENS = 512
LONGEST_WINDOW = 512
# No token is longer, so text beyond this many characters for each token of the window is never read.
TOKEN_CHARACTERS = 32
THREADS = max(1, min(4, (os.cpu_count() or 1) // 2))
SENTENCE_OUTPUT = "sentence_embedding"


class Encoder:
    """Safe to share between threads."""

    def __init__(self, files: ModelFiles) -> None:
        self._window = min(
            files.read("sentence_bert_config.json").get("max_seq_length") or LONGEST_WINDOW,
            files.read("config.json").get("max_position_embeddings") or LONGEST_WINDOW,
            LONGEST_WINDOW,
        )
        tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(self._window)
        self._tokenizer = tokenizer.compile()

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = THREADS
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(str(files.graph), options, providers=["CPUExecutionProvider"])
        self._inputs = [value.name for value in self._session.get_inputs()]
        outputs = [value.name for value in self._session.get_outputs()]
        self.pools_itself = SENTENCE_OUTPUT in outputs
        self._output = SENTENCE_OUTPUT if self.pools_itself else outputs[0]

    def encode(self, texts: Sequence[str]) -> Iterator[tuple[int, Vectors]]:
        """Each text's index and output, shortest text first: a row for each token, unless the graph pools."""
        limit = self._window * TOKEN_CHARACTERS
        tokens = [self._tokenizer.encode(text[:limit].encode(errors="replace").decode()).ids for text in texts]
        for batch in _batches(tokens):
            ids = np.array([tokens[index] for index in batch], np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            (output,) = self._session.run([self._output], {name: feed[name] for name in self._inputs})
            yield from zip(batch, output, strict=True)


def _batches(tokens: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Only texts of one length run together, so no work is spent on padding."""
    by_length: dict[int, list[int]] = {}
    for index, ids in enumerate(tokens):
        by_length.setdefault(len(ids), []).append(index)
    for length, indices in sorted(by_length.items()):
        size = max(1, BATCH_TOKENS // max(1, length))
        for start in range(0, len(indices), size):
            yield indices[start : start + size]
