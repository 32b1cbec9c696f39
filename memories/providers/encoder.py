"""Runs a transformer's tokenizer and graph on onnxruntime."""

import os

import numpy as np
import onnxruntime

from memories.providers.embedder import Vectors
from memories.providers.model_files import ModelFiles
from memories.providers.tokenizing import load_tokenizer

LONGEST_WINDOW = 512
# Text beyond this many characters for each token of the window would be tokenized only to be dropped.
TOKEN_CHARACTERS = 32
THREADS = max(1, min(4, (os.cpu_count() or 1) // 2))
SENTENCE_OUTPUT = "sentence_embedding"


def open_session(files: ModelFiles) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(files.graph), options, providers=["CPUExecutionProvider"])


def readable(text: str, *, tokens: int) -> str:
    """As much of a text as could fill so many tokens, without the lone surrogates that tokenizers refuse."""
    return text[: tokens * TOKEN_CHARACTERS].encode(errors="replace").decode()


class Encoder:
    """Safe to share between threads.

    Texts run one at a time. On a CPU a batch gains little, and in a quantized graph its members change each other.
    """

    def __init__(self, files: ModelFiles) -> None:
        self._window = min(
            files.read("sentence_bert_config.json").get("max_seq_length") or LONGEST_WINDOW,
            files.read("config.json").get("max_position_embeddings") or LONGEST_WINDOW,
            LONGEST_WINDOW,
        )
        self._tokenize = load_tokenizer(files.folder, window=self._window)
        self._session = open_session(files)
        self._inputs = [value.name for value in self._session.get_inputs()]
        outputs = [value.name for value in self._session.get_outputs()]
        self.pools_itself = SENTENCE_OUTPUT in outputs
        self._output = SENTENCE_OUTPUT if self.pools_itself else outputs[0]

    def encode(self, text: str) -> Vectors:
        """A row for each token, or one vector if the graph pools."""
        ids = np.array([self._tokenize(readable(text, tokens=self._window))], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run([self._output], {name: feed[name] for name in self._inputs})[0][0]
