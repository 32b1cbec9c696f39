"""Regular verb endings."""

_IRREGULAR_THIRD = {"have": "has", "be": "is", "do": "does", "go": "goes"}
_VOWELS = "aeiou"


def third_person(verb: str) -> str:
    if verb in _IRREGULAR_THIRD:
        return _IRREGULAR_THIRD[verb]
    if verb.endswith(("s", "sh", "ch", "x", "z")):
        return f"{verb}es"
    return f"{verb[:-1]}ies" if _ends_in_consonant_y(verb) else f"{verb}s"


def base_form(third: str) -> str:
    if third.endswith("ies") and len(third) > len("ties"):
        return f"{third[:-3]}y"
    return third[:-2] if third.endswith(("sses", "shes", "ches", "xes")) else third[:-1]


def past_forms(verb: str) -> list[str]:
    return [f"{verb[:-1]}ied"] if _ends_in_consonant_y(verb) else [f"{stem}ed" for stem in _stems(verb)]


def ing_forms(verb: str) -> list[str]:
    return [f"{verb}ing"] if verb in ("see", "be") else [f"{stem}ing" for stem in _stems(verb)]


def _stems(verb: str) -> list[str]:
    """Doubling depends on stress, so both spellings are accepted. These forms are only ever read, never written."""
    return [verb[:-1]] if verb.endswith("e") else [verb, verb + verb[-1]]


def _ends_in_consonant_y(verb: str) -> bool:
    return verb.endswith("y") and verb[-2] not in _VOWELS
