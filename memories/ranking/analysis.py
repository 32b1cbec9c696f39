"""What ranking keeps of a text: hashed terms, the hashed speaker and a few traits. No words are stored."""

import re
import unicodedata
import zlib
from collections import Counter

import numpy as np

from memories.language.terms import normalise, terms
from memories.ranking.traits import is_question, sentences, traits_of

# An analysis is a row of little-endian 32-bit words: traits, speaker, then one word for each distinct term.
# A term's word is its hash, with its usage in the low bits: how often it occurs, and whether only in questions.
WORD = np.dtype("<u4")
HEADER_WORDS = 2
COUNT_MASK = 0b011
ONLY_ASKED = 0b100
USAGE_MASK = COUNT_MASK | ONLY_ASKED


def analyse(text: str, *, speaker: str | None = None) -> bytes:
    """Analyse one passage or memory for storage, at about four bytes a distinct term.

    `speaker` is the message's `name`; for a memory, the name of whoever said it. Hashes of common words can be
    guessed, so an analysis must be erased, or made anew, together with its text.
    """
    statements: list[str] = []
    questions: list[str] = []
    for sentence in sentences(unicodedata.normalize("NFKC", text)):
        (questions if is_question(sentence) else statements).append(sentence)
    stated, asked = (Counter(map(term_hash, terms(" ".join(part)))) for part in (statements, questions))
    words = [
        term | min(count, COUNT_MASK) | (0 if term in stated else ONLY_ASKED)
        for term, count in (stated + asked).items()
    ]
    return np.array([traits_of(statements, questions), speaker_hash(speaker), *words], dtype=WORD).tobytes()


def passage_to_embed(text: str, *, speaker: str | None = None) -> str:
    """The text whose vector stands for a passage or memory. Pass the same `speaker` as to `analyse`."""
    return f"{speaker}: {text}" if speaker and not text.startswith(speaker) else text


def term_hash(term: str) -> int:
    return zlib.crc32(term.encode()) & ~USAGE_MASK


def speaker_hash(speaker: str | None) -> int:
    """The hash of the name by which a question would call the speaker, or 0."""
    name = re.search(r"\w+", normalise(speaker or ""))
    return term_hash(name[0]) if name else 0
