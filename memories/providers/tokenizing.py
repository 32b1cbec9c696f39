"""Turns text into the token ids that a model reads."""

from collections.abc import Callable
from pathlib import Path

from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer, Truncation

Tokenize = Callable[[str], list[int]]
TokenizePair = Callable[[str, str], tuple[list[int], list[int]]]

XLM_R_PIECES = 250_000
XLM_R_START, XLM_R_END, XLM_R_UNKNOWN = 0, 2, 3


def load_tokenizer(folder: Path, *, window: int) -> Tokenize:
    """The result adds the model's start and end tokens, and gives at most `window` ids."""
    pieces_file = folder / "sentencepiece.bpe.model"
    if pieces_file.is_file():
        pieces = SentencePieceProcessor(model_file=str(pieces_file))
        if pieces.vocab_size() == XLM_R_PIECES:
            return _xlm_r_tokenizer(pieces, window)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.padding = None
    tokenizer.truncation = Truncation(window)
    compiled = tokenizer.compile()
    return lambda text: compiled.encode(text).ids


def load_pair_tokenizer(folder: Path, *, first: int, second: int, segments: int) -> TokenizePair:
    """The result gives the ids of two texts in one sequence, each cut to its own length, and each id's segment.

    BERT has two `segments`, and one separator between the texts. RoBERTa has one, and two separators.
    """
    tokenize = load_tokenizer(folder, window=max(first, second))

    def tokenize_pair(one: str, other: str) -> tuple[list[int], list[int]]:
        (*head, end), (_, *tail, _) = tokenize(one), tokenize(other)
        head, tail = [*head[: first - 1], end], [*tail[: second - 2], end]
        if segments == 1:
            return [*head, end, *tail], [0] * (len(head) + 1 + len(tail))
        return head + tail, [0] * len(head) + [1] * len(tail)

    return tokenize_pair


def _xlm_r_tokenizer(pieces: SentencePieceProcessor, window: int) -> Tokenize:
    """Most multilingual models share this vocabulary, which `tokenizers` needs 300 MB a process to hold."""

    def tokenize(text: str) -> list[int]:
        # The model numbers its pieces one higher than SentencePiece does, whose zero is the unknown piece.
        ids = [piece + 1 if piece else XLM_R_UNKNOWN for piece in pieces.encode(text)[: window - 2]]
        return [XLM_R_START, *ids, XLM_R_END]

    return tokenize
