"""The word lists in `cues.toml`, and the words by which two texts are compared."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from memories.language.terms import normalise, terms

_LISTS = tomllib.loads(files(__package__).joinpath("cues.toml").read_text(encoding="utf-8"))


def words_of(text: str) -> set[str]:
    """English stems and single Chinese characters: a faithful rewording keeps those, but not their pairs."""
    return {term for term in terms(text) if not (len(term) == 2 and "\u4e00" <= term[0] <= "\u9fff")}


def has_cue(name: str, text: str) -> bool:
    plain = _pattern("idiom").sub(" ", normalise(text).replace("’", "'"))
    return _pattern(name).search(plain) is not None


def key_words(key: str) -> set[str]:
    """The words with which a sentence states this key."""
    return words_of(f"{key.replace('_', ' ')} {_LISTS['keys'].get(key, '')}")


def names_key(key: str, text: str) -> bool:
    """Chinese is matched by whole words here, as one shared character proves nothing."""
    listed = f"{key.replace('_', ' ')} {_LISTS['keys'].get(key, '')}".split()
    said = words_of(text)
    return any(words_of(word) & said if word.isascii() else word in text for word in listed)


@cache
def framing_words() -> set[str]:
    return words_of(_LISTS["framing"])


@cache
def _pattern(name: str) -> re.Pattern[str]:
    cues = _LISTS["cues"][name]
    return re.compile(rf"(?<![a-z])(?:{cues['en']})(?![a-z])|{cues['zh']}".replace("\n", ""))
