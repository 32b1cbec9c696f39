"""Judges whether some words are about a slot that is already known."""

from dataclasses import dataclass

from memories.language.batch_cache import batch_cache
from memories.language.english.people import referent, relation_of
from memories.language.english.scene import Held, Scene, stems
from memories.language.english.spelling import POSSESSIVE
from memories.language.english.vocabulary import GRAMMAR, LEXICON, finds, starts
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.tokens import Token

_PERSONAL = ("name", "nickname", "email", "phone", "address", "age", "home", "occupation", "employer", "birthday")
_OWNERS = ("he", "she", "his", "her", "their", "your", "you")


@dataclass(frozen=True)
class Slot:
    """The words that name a fact's holder, its key and its value. Nothing need name the speaker."""

    fact: Held
    holder: frozenset[str]
    key: frozenset[str]
    old: frozenset[str]

    def covers(self, token: Token) -> bool:
        return self.shares(_words(token.text))

    def shares(self, words: frozenset[str]) -> bool:
        return not (words.isdisjoint(self.holder) and words.isdisjoint(self.key) and words.isdisjoint(self.old))


def slot_of(fact: Held, scene: Scene) -> Slot:
    holder: frozenset[str] = frozenset()
    if fact.entity.casefold() != scene.speaker.entity.casefold():
        holder = _words(fact.entity.rpartition("/")[2].replace(":", " "))
    if relation_of(fact.entity):
        holder = holder.union(*(_words(name.value) for name in scene.held(fact.entity, "name")))
        agreeing = (word for word in ("he", "she", "his", "her") if _refers_to(word, fact.entity, scene))
        holder = holder.union(f"<{word}>" for word in agreeing)
    cues = GRAMMAR.tables["slot_cues"]
    key = _words(f"{fact.key.replace('_', ' ')} {cues.get(fact.key) or cues.get(fact.key.rpartition('_')[2], '')}")
    verbs = (verb for name in ("timed", "measuring") for verb in _wordings(name, fact.key))
    key = key.union(*map(_words, verbs))
    return Slot(fact, holder, key - _words(cues["generic"]), _words(fact.value))


@batch_cache
def _wordings(name: str, key: str) -> tuple[str, ...]:
    """The single verbs that give this key: "lands" for an arrival."""
    return tuple(verb for verb in LEXICON[name] if " " not in verb and LEXICON[name].canonical(verb) == key)


def _refers_to(pronoun: str, entity: str, scene: Scene) -> bool:
    person = referent(pronoun, scene)
    return person is not None and person.entity == entity


@batch_cache
def _words(text: str) -> frozenset[str]:
    if text.lower() in _OWNERS:
        return frozenset([f"<{text.lower()}>"])
    canonical = (LEXICON[name].canonical(text) for name in ("relation", "key_word", "same_word", "attribute"))
    return frozenset(stems(text) | stems(text.replace("-", " ") if text.islower() else "")).union(
        *(stems(word.replace("_", " ")) for word in canonical if word)
    )


def words_of(tokens: Tokens) -> frozenset[str]:
    return frozenset().union(*(_words(token.text) for token in tokens))


def strength(slot: Slot, tokens: Tokens) -> int:
    """How firmly the words point to the slot. Nought if they do not, or if they are about someone else."""
    said = words_of(tokens)
    holder, key = len(said & slot.holder), len(said & slot.key)
    replaced = _replaces_old(slot, tokens)
    if is_about_another(slot, tokens):
        return 0
    if (slot.fact.key.startswith("favorite_") and "favorite" not in said) or (
        relation_of(slot.fact.entity) and not holder
    ):
        return 2 * replaced
    if relation_of(slot.fact.entity) and not key and slot.fact.key not in ("name", "age"):
        return 3 * replaced
    return 2 * holder + key + 2 * replaced


def _replaces_old(slot: Slot, tokens: Tokens) -> bool:
    """ "not Seville", "Seville →": to mention the old value is not yet to give it up."""
    places = [at for at, token in enumerate(tokens) if _words(token.text) & slot.old]
    return bool(places) and bool(
        finds("before_old", tokens[: places[0]]) or starts("after_old", tokens, places[-1] + 1)
    )


def is_about_another(slot: Slot, tokens: Tokens) -> bool:
    for at, token in enumerate(tokens):
        following = tokens[at + 1 : at + 2]
        if token.norm == "the" and slot.fact.key in _PERSONAL and not slot.holder and any(map(slot.covers, following)):
            return True
        if slot.covers(token) or starts("agent", tokens, at):
            continue
        if token.norm in _OWNERS or token.norm in LEXICON["relation"]:
            return True
        if following and following[0].norm == POSSESSIVE:
            return True
        # "The staging port" and "the rent reminder" are neither the port nor the rent.
        beside = [*tokens[max(at - 1, 0) : at], *following]
        named = any(_words(t.text) & (slot.key | slot.holder) and t.norm not in LEXICON["verb_form"] for t in beside)
        if named and _is_stray(tokens, at) and token.norm not in LEXICON["verb_form"]:
            return True
    return False


def strays(slot: Slot, tokens: Tokens) -> int:
    """How many words neither name the slot nor tell of a change."""
    unnamed = [at for at, token in enumerate(tokens) if not slot.covers(token)]
    return sum(
        _is_stray(tokens, at) or (not slot.holder and tokens[at].norm in LEXICON["thing_type"]) for at in unnamed
    )


def _is_stray(tokens: Tokens, at: int) -> bool:
    earlier = (starts("harmless", tokens, start) for start in range(max(at - 2, 0), at + 1))
    return tokens[at].kind != "mark" and not any(found and found.end > at for found in earlier)
