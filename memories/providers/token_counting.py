"""Counts tokens as a chat model would, with no network."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from tokenizers import Tokenizer

Count = Callable[[str], int]

BUNDLED = ("o200k_base", "cl100k_base")
# The bundled encoder refuses longer texts. Counting in pieces can only overcount.
_PIECE = 40_000


@cache
def token_counter(name: str = "") -> Count:
    """A bundled encoding, a `tokenizer.json`, or by default whichever bundled encoding counts more."""
    if not name:
        counters = [token_counter(each) for each in BUNDLED]
        return lambda text: max(count(text) for count in counters)
    if name in BUNDLED:
        import bpe_openai  # Only a process that counts should pay for its tables.

        encode = bpe_openai.get_encoding(name).encode_ordinary
        return lambda text: sum(len(encode(text[at : at + _PIECE])) for at in range(0, len(text), _PIECE))
    if not Path(name).is_file():
        raise ValueError(f"{name!r} is neither one of {', '.join(BUNDLED)} nor the path of a tokenizer.json.")
    return _from_file(name)


def _from_file(path: str) -> Count:
    tokenizer = Tokenizer.from_file(path)
    tokenizer.padding = tokenizer.truncation = None
    compiled = tokenizer.compile()
    framing = len(compiled.encode("").ids)
    return lambda text: len(compiled.encode(text).ids) - framing
