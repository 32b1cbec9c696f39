"""What ranking keeps of a text: hashed terms, the hashed speaker and a few traits. No words are stored."""

import re
import zlib
from collections import Counter
from enum import IntFlag

import numpy as np

from memories.language.terms import normalise, terms

# An analysis is a row of little-endian 32-bit words: traits, speaker, then one word for each distinct term.
# A term's word is its hash, with the number of occurrences in the low bits.
WORD = np.dtype("<u4")
HEADER_WORDS = 2
COUNT_MASK = 0b111


class Trait(IntFlag):
    FIRST_PERSON = 1
    ASKS = 2
    ONLY_ASKS = 4
    TELLS_TIME = 8


_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our)\b|我")


def analyse(text: str, *, speaker: str | None = None) -> bytes:
    """Analyse one passage or memory for storage, at about four bytes a distinct term.

    `speaker` is the message's `name`; for a memory, the name of whoever said it. Hashes of common words can be
    guessed, so an analysis must be erased, or made anew, together with its text.
    """
    counts = Counter(map(term_hash, terms(text)))
    words = [code | min(count, COUNT_MASK) for code, count in counts.items()]
    return np.array([_traits(text), speaker_hash(speaker), *words], dtype=WORD).tobytes()


def passage_to_embed(text: str, *, speaker: str | None = None) -> str:
    """The text whose vector stands for a passage or memory. Pass the same `speaker` as to `analyse`."""
    return f"{speaker}: {text}" if speaker and not text.startswith(speaker) else text


def term_hash(term: str) -> int:
    return zlib.crc32(term.encode()) & ~COUNT_MASK


def speaker_hash(speaker: str | None) -> int:
    """The hash of the name by which a question would call the speaker, or 0."""
    name = re.search(r"[^\W_]+", normalise(speaker or ""))
    return term_hash(name[0]) if name else 0


def _traits(text: str) -> Trait:
    text = normalise(text)
    traits = Trait(0)
    if _FIRST_PERSON.search(text):
        traits |= Trait.FIRST_PERSON
    if "?" in text:
        traits |= Trait.ASKS
    return traits
