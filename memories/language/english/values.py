"""Names an attribute's key, and judges whether a value suits it."""

from memories.language.english.scene import Held
from memories.language.english.vocabulary import GRAMMAR, LEXICON, class_within, fits
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.tokens import tokenize

_SHAPE_OF = {key: shape for shape, keys in GRAMMAR.tables["shapes"].items() for key in keys}
_SHAPES = ("mailbox", "phone_number", "port_number", "quantity")


def attribute_key(attribute: Tokens, value: Tokens) -> str:
    words = [LEXICON["key_word"].canonical([token]) or token.norm for token in attribute]
    if words == ["number"]:
        return "phone" if fits("phone_number", value) else "number"
    if words == ["preferred", "name"]:
        return "nickname"
    if words[0] in ("favorite", "preferred"):
        return "_".join(words)
    for at in range(len(attribute)):
        if known := LEXICON["attribute"].canonical(attribute[at:]):
            if known == "phone" and class_within("product", value):
                known = "phone_model"
            if known == "date" and fits("length_of_time", value):
                known = "duration"
            return "_".join([*words[:at], known])
    return "_".join(words[:-1] if words[-1] == "number" else words).replace("-", "_")


def suits(key: str, value: Tokens, *, changed: bool) -> bool:
    """ "The port is 8080" tells something worth keeping, and "the port is wrong" does not."""
    if key == "phone":
        return bool(fits("phone_number", value))
    shape = _SHAPE_OF.get(key) or _SHAPE_OF.get(key.rpartition("_")[2])
    if key.startswith(("favorite_", "preferred_")):
        return key.partition("_")[2] not in LEXICON["slight"] and bool(fits("favorite", value))
    return bool(fits(shape or "specific", value) or (changed and not shape and fits("plain", value)))


def is_timed(key: str) -> bool:
    return key.rpartition("_")[2] in ("date", "deadline", "expiry", "schedule", "time")


def shape_of(value: Tokens) -> str:
    if value and value[0].kind in ("time", "schedule"):
        return "time"
    return next((shape for shape in _SHAPES if fits(shape, value)), "words")


def same_shape(fact: Held, value: Tokens) -> bool:
    """Whether a number or a date could be this fact's new value."""
    shape = shape_of(value)
    if fact.key in ("date", "deadline", "birthday") or fact.key.endswith("_schedule"):
        return shape == "time" or (fact.key != "birthday" and bool(fits("bare_hour", value)))
    known = shape_of(tokenize(fact.value))
    return shape != "words" and (shape == known or {shape, known} == {"port_number", "quantity"})
