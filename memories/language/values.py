"""When two spellings mean the same entity, key, value or sentence."""

import json
import re
from typing import Any

from memories.language.terms import normalise

_SELF = frozenset({"user", "the user", "i", "me", "self", "用户", "我"})
_LEADING = frozenset({"a", "an", "the", "my", "our", "some", "to"})
_UNSAID = frozenset({"a", "an", "the", "really", "also", "currently"})
_SUBJECT = re.compile(r"(?:(?:the )?user|i) |(?:用户|我)(?![们的])")
_AGREEMENT = {"am": "is", "have": "has"}
_SENTENCE_PUNCTUATION = " .,;:!?\"'“”‘’。，；：！？、「」"
_NUMBER = re.compile(r"-?\d+\.\d*")
# Signs, decimal points and the marks of C++ or A+ tell values apart; other punctuation does not.
_WORD = re.compile(r"(?:(?<!\w)-(?=\d))?\w+(?:[.:/-]\d+)*[+#%]*|[^\w\s.,;:!?\"'“”‘’。、「」()\[\]-]")
_SAFETY_KEY = re.compile(r"allerg|anaphyla|intoleran|medication|contraindicat|过敏|用药|禁忌")


def value_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)


def normal_entity(entity: str) -> str:
    name = " ".join(normalise(entity).replace("_", " ").replace("-", " ").split())
    return "" if name in _SELF else name.removeprefix("the ")


def normal_key(key: str) -> str:
    return "_".join(normalise(key).replace("-", " ").split())


def is_safety_key(key: str) -> bool:
    return _SAFETY_KEY.search(normal_key(key)) is not None


def normal_value(value: Any, *, multi: bool) -> str:
    """8, 8.0 and "8" are one value. Only many-valued ones fold inflection: "shipping" is not "shipped"."""
    text = re.sub(r"(?<!\S)\.(?=\d)", "0.", normalise(value_text(value)))  # ".5" must not lose its point
    text = text.strip(_SENTENCE_PUNCTUATION) or text
    if isinstance(value, float) and _NUMBER.fullmatch(text):
        return text.rstrip("0").rstrip(".")
    words = text.split()
    words = words[next((at for at, word in enumerate(words) if word not in _LEADING), -1) :]
    return " ".join(map(_uninflected, words) if multi else words)


def normal_sentence(content: str) -> str:
    """The same for "I restore accordions", "The user restores accordions." and "Restores accordions"."""
    text = normalise(content).strip()
    subject = _SUBJECT.match(text)
    words = _WORD.findall(text[subject.end() :] if subject else text)
    # "Plan A" is not "Plan": a last word is no article.
    said = [word for word in words[:-1] if word not in _UNSAID] + words[-1:]
    return " ".join(_uninflected(_AGREEMENT.get(word, word)) for word in said) or text


def _uninflected(word: str) -> str:
    """Not a dictionary form, only one that singular and plural, or "jog" and "jogging", share."""
    if not (word.isascii() and word.isalpha()) or len(word) < 4:
        return word
    if word.endswith("ing") and len(word) > 5:
        word = word[:-3]
    elif word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    word = word.removesuffix("e") if len(word) > 3 else word
    if word[-1] == word[-2]:
        word = word[:-1]
    return word[:-1] + "i" if word.endswith("y") and len(word) > 3 else word


def names_kind_of(general: str, specific: str) -> bool:
    """Whether "kayak" covers "red kayak", or 车 covers 电动车: in both languages the head comes last."""
    if not general or not specific.endswith(general):
        return False
    return (
        general == specific
        or not general[0].isascii()
        or not specific[-len(general) - 1].isascii()
        or (specific[-len(general) - 1] == " ")
    )
