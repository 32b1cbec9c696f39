"""A reranking model that runs in this process."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memories.providers.encoder import open_session, readable
from memories.providers.model_files import ModelFiles
from memories.providers.reranker import RerankerUnavailable
from memories.providers.tokenizing import load_pair_tokenizer

# Time grows with the tokens read, so these bound a search's cost.
QUERY_TOKENS = 64
TEXT_TOKENS = 192


class CrossEncoder:
    """Safe to share between threads. Texts run one at a time, so that none changes another's score."""

    def __init__(self, files: ModelFiles) -> None:
        self.model_id = files.model_id
        segments = files.read("config.json").get("type_vocab_size", 2)
        self._tokenize = load_pair_tokenizer(files.folder, first=QUERY_TOKENS, second=TEXT_TOKENS, segments=segments)
        self._session = open_session(files)
        self._inputs = [value.name for value in self._session.get_inputs()]
        if self._logits("probe", "probe").size != 1:
            raise ValueError("It is not a cross-encoder that gives one score for a pair of texts.")

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        scores = [self._logits(query, text).item() for text in texts]
        if not np.isfinite(scores).all():
            raise RerankerUnavailable("The reranking model returned a non-finite score.")
        return scores

    def _logits(self, query: str, text: str) -> NDArray[np.float32]:
        pair = self._tokenize(readable(query, tokens=QUERY_TOKENS), readable(text, tokens=TEXT_TOKENS))
        ids, segments = (np.array([values], np.int64) for values in pair)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": segments}
        return self._session.run(None, {name: feed[name] for name in self._inputs})[0]
