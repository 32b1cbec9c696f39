"""Reads what is said of a thing in open wording: when it runs, how much it takes, where it is, what kind it is."""

from collections.abc import Callable
from itertools import takewhile

from memories.language.english.clauses import Clause
from memories.language.english.entities import find_holder, known_slot
from memories.language.english.scene import Fact, Reading, Scene
from memories.language.english.spelling import spell_out
from memories.language.english.things import valued
from memories.language.english.values import attribute_key, is_timed
from memories.language.english.vocabulary import GRAMMAR, LEXICON, class_within, fits
from memories.language.english.wording import bare, retell, stating
from memories.language.keys import KEYS


def read_description(clause: Clause, scene: Scene) -> list[Fact]:
    for rule, match in GRAMMAR.matches("open", clause.core):
        reading = Reading(scene, clause, rule, match, scene.speaker)
        if facts := _STEPS[rule.fields.get("then", "aspect")](reading):
            return facts
    return []


def _aspect(reading: Reading) -> list[Fact]:
    """The sentence keeps the speaker's verb, and the key is the same for every verb of its kind."""
    match, scene, value = reading.match, reading.scene, reading.match["value"]
    only, key = reading.rule.fields.get("only"), _aspect_key(reading)
    if not key or (only and not class_within(only, match["thing"])):
        return []
    holder = find_holder(reading, key)
    if holder is None or holder.entity == scene.speaker.entity:
        return []
    held = [fact.key for fact in scene.held(holder.entity)]
    when = scene.when(value, past=False)
    if key == "schedule" and not match["aspect"]:
        key = next(filter(is_timed, held), "date" if when and when.period else key)
    passing = when and when.period and not when.named and when.period.first <= scene.today
    if key not in held and (passing or (key == "location" and not (match["owner"] or fits("specific", value)))):
        return []
    if not match["rest"]:
        return [valued(reading, holder, key)]
    rest = retell(match["rest"], scene).replace("'s ", "is ", match["rest"][0].kind == "mark")
    stored = when.value if when else bare(value)
    return [Fact(holder, key, stored, f"{holder.label} {rest}", whole=True, when=when, lapses=key == "date")]


def _aspect_key(reading: Reading) -> str:
    match, value = reading.match, reading.match["value"]
    if key := reading.rule.fields.get("key"):
        return (key == "location" and class_within("product", value)) or str(key)
    if aspect := match["aspect"]:
        return LEXICON["timed"].canonical(aspect) or LEXICON["measuring"].canonical(aspect) or ""
    counted = [
        token.norm
        for token in takewhile(lambda t: t.norm not in ("a", "per", "each"), value[1:])
        if token.text.isalpha()
    ]
    if counted and (counted[-1] not in LEXICON["unit"] or not match["verb"]):
        return f"{counted[-1].removesuffix('s')}_count" if counted[-1].endswith("s") else counted[-1]
    return f"{match['verb'][0].norm}_amount" if match["verb"] else ""


def _trait(reading: Reading) -> list[Fact]:
    """ "My hair is curly" and "my hair is long" both hold, so a second value replaces only with a word of change."""
    match, scene = reading.match, reading.scene
    holder, key = known_slot(reading) or (scene.speaker, attribute_key(match["attribute"], match["value"]))
    if key in KEYS:
        return []
    fact = valued(reading, holder, key, spell_out(match["attribute"]).lower())
    rivals = [held for held in scene.held(holder.entity, key) if held.value.casefold() != fact.value.casefold()]
    if rivals and not reading.changed:
        fact.key, fact.fields = f"{key}_detail", {"multi": True}
    return [fact]


def _usage(reading: Reading) -> list[Fact]:
    holder, value = find_holder(reading, "uses"), bare(reading.match["value"])
    return [stating(holder, "uses", value)] if holder else []


def _duty(reading: Reading) -> list[Fact]:
    scene, tokens, value = reading.scene, reading.match.tokens, reading.match["value"]
    scope = tokens[len(value) : len(tokens) - len(reading.match["tail"])]
    key = "_".join(["on_call", *(t.norm for t in scope if t.norm not in LEXICON["stop"] and "call" not in t.norm)])
    when = scene.when(tokens, past=False)
    if when and when.period and when.period.first > scene.today:
        return []
    return [Fact(scene.speaker, key, bare(value), retell(tokens, scene), whole=True, when=when, lapses=True)]


_STEPS: dict[str, Callable[[Reading], list[Fact]]] = {
    "aspect": _aspect,
    "duty": _duty,
    "trait": _trait,
    "usage": _usage,
}
