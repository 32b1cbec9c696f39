"""The words in which a cross-encoder reads a result. It was trained on articles, which stand alone as chat does not."""

import re
import unicodedata

from memories.ranking.analysis import passage_to_embed
from memories.ranking.query import names_speaker
from memories.ranking.traits import is_question, sentences

_QUESTION_CHARACTERS = 160
_FIRST_PERSON = re.compile(r"\b(?:I(?:['’](?:m|ve|ll|d)| am| have)?|[Mm]y|me)\b|(?<!自)我(?!们)", re.ASCII)
_ENDINGS = {"my": "'s", "i'm": " is", "i am": " is", "i've": " has", "i have": " has", "i'll": " will", "i'd": " would"}


def text_to_read(text: str, *, speaker: str | None, before: str = "", query: str = "") -> str:
    """A result with its speaker, after the last question of the turn `before` it: "In May" says little alone.

    If the query calls the speaker by name, so does the result, in place of "I".
    """
    asked = [part for part in sentences(unicodedata.normalize("NFKC", before)) if is_question(part)]
    said = passage_to_embed(text, speaker=speaker)
    if speaker and names_speaker(query, speaker):
        said = _FIRST_PERSON.sub(lambda word: speaker + _ENDINGS.get(word[0].lower().replace("’", "'"), ""), said)
    return f"{asked[-1][-_QUESTION_CHARACTERS:]} {said}" if asked else said
