"""Whether a new habit takes the place of a known one."""

from memories.language.chinese.claims import Claim, Fact
from memories.language.chinese.shapes import without_measures
from memories.language.chinese.vocabulary import canonical, entries, has, prefix
from memories.language.chinese.words import SIMPLIFIED, plain
from memories.language.grammar.tokens import tokenize

DOINGS = ("habit", "consumes", "studies")


def supplanted(claim: Claim, held: list[Fact]) -> list[Fact]:
    """The same thing in another measure (每天跑10公里), or the only one with the verb that is changed (改喝拿铁)."""
    if claim.key not in DOINGS or not claim.change or claim.additive or claim.negated:
        return []
    others = [fact for fact in held if fact.key in DOINGS and not fact.negated and claim.value not in fact.value]
    if same := [fact for fact in others if fact.key == claim.key == "habit" and _is_same(fact.value, claim.value)]:
        return same
    verb = _verb(claim.words or claim.value) if has("instead", claim.evidence) else ""
    rivals = [fact for fact in others if verb and verb == ("学" if fact.key == "studies" else _verb(fact.value))]
    if occasions := _occasions(plain(claim.evidence)):
        rivals = [fact for fact in rivals if occasions & _occasions(fact.value)]
    return rivals if len(rivals) == 1 else []


def _is_same(old: str, new: str) -> bool:
    """每周跑三次步 may come back as 一周跑五次, with its object left out."""
    before, after = without_measures(old), without_measures(new)
    return before == after or (before.startswith(after) and len(after) > 1 and bool(canonical("counter", after[-1])))


def _occasions(text: str) -> set[str]:
    return {plain(entry) for entry in entries("situation", tokenize(text))}


def _verb(text: str) -> str:
    found = prefix("habit_verb", tokenize(text.translate(SIMPLIFIED)))
    return plain(found["verb"]) if found else ""
