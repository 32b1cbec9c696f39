"""Reads what the speaker asks of the assistant: to forget something, or to behave in some way from now on."""

from dataclasses import replace

from memories.language.english.clauses import Clause, strip
from memories.language.english.entities import thing_named
from memories.language.english.people import relative
from memories.language.english.predicates import read_predicate
from memories.language.english.scene import Fact, Reading, Scene, stems
from memories.language.english.spelling import spell_out
from memories.language.english.templates import from_template
from memories.language.english.things import read_thing
from memories.language.english.values import attribute_key
from memories.language.english.vocabulary import GRAMMAR, LEXICON, class_within, finds, fits
from memories.language.english.wording import bare
from memories.language.extraction import Forget
from memories.language.grammar.patterns import Match


def read_forget(clause: Clause, scene: Scene) -> Forget | None:
    words = [token for token in clause.words if token.norm not in ("just", "also") or token is not clause.words[0]]
    match = next((match for _, match in GRAMMAR.matches("forget", words)), None)
    if match is None:
        return None
    forget = Forget(scene.sentence.span_of(clause.tokens))
    keys = tuple((LEXICON["forgettable"].canonical(match["slot"]) or "").split())
    keys += tuple(key for key in ("home", "employer") if match[key])
    if match["attribute"]:
        keys = (attribute_key(match["attribute"], ()),)
    if match["relation"]:
        person = relative(match, scene)
        return replace(forget, entity=person.entity, keys=keys, topic="" if keys else bare(match["relation"]))
    if keys:
        return replace(forget, entity=scene.speaker.entity, keys=keys)
    if match["claim"]:
        return _forget_claim(forget, match, scene)
    return _forget_topic(forget, match, scene) if match["topic"] else forget


def _forget_claim(forget: Forget, match: Match, scene: Scene) -> Forget:
    claim = strip(match["claim"])
    facts = read_predicate(claim, scene) or read_thing(claim, scene)
    if not facts or isinstance(facts, str):
        return replace(
            forget, topic=spell_out([t for t in claim.core if t.norm not in LEXICON["stop"]] or claim.tokens)
        )
    fact = facts[-1]
    several = any(held.multi for held in scene.held(fact.subject.entity, fact.key))
    if several or not scene.held(fact.subject.entity, fact.key):
        return replace(forget, topic=fact.value or spell_out(claim.tokens))
    return replace(forget, entity=fact.subject.entity, keys=(fact.key,))


def _forget_topic(forget: Forget, match: Match, scene: Scene) -> Forget:
    topic = match["topic"]
    own = attribute_key(topic, ())
    if scene.held(scene.speaker.entity, own):
        return replace(forget, entity=scene.speaker.entity, keys=(own,))
    if parts := fits("thing_and_attribute", topic):
        entity, key = thing_named(parts["thing"], scene, loosely=True).entity, attribute_key(parts["attribute"], ())
        if scene.held(entity, key):
            return replace(forget, entity=entity, keys=(key,))
    if parts := fits("value_and_key", topic):
        topic = parts["value"]
    return replace(forget, topic=spell_out(topic))


def read_instruction(clause: Clause, scene: Scene) -> list[Fact]:
    standing = LEXICON["standing"].occurs_in(clause.tokens)
    for rule, match in GRAMMAR.matches("instruction", clause.words):
        reading = Reading(scene, clause, rule, match, scene.speaker)
        if rule.fields["key"] == "instruction":
            return _order(reading, standing)
        if not standing and finds("just_once", clause.words):
            return []
        if rule.fields["key"] == "nickname" and fits("not_a_nickname", match["value"]):
            return []
        facts = from_template(reading)
        if length := LEXICON["length"].canonical(match["value"]):
            facts[0].value = length
            own = bare(match["value"]).lower()
            word = GRAMMAR.tables["length_words"].get(own, length)
            facts[0].say = f"prefer {word} answers" + f' ("{spell_out(clause.words)}")' * (own != word)
        return facts
    return []


def _order(reading: Reading, standing: bool) -> list[Fact]:
    order, scene = reading.match["order"], reading.scene
    forbids = reading.rule.fields.get("negated", False) or class_within("standing", reading.clause.words[:3]) == "never"
    style = class_within("style", order)
    if finds("not_an_order", order):
        return []
    if not (
        standing or order[0].norm.startswith(("when", "every")) or (style and (forbids or fits("style_order", order)))
    ):
        return []
    if not reading.rule.fields.get("negated") and finds("maxim", order):
        return []
    verb = LEXICON["assisting_ing"].canonical(order[:1]) or order[0].norm
    words = (
        f"{verb} {spell_out(order[1:])}" if verb in LEXICON["assisting"] or not forbids else f"use {spell_out(order)}"
    )
    # The same order, given and then withdrawn, must land on one value.
    held = scene.discourse.facts()
    value = next((f.value for f in held if f.key == "instruction" and stems(f.value) == stems(words)), words.strip())
    always = "" if order[0].norm.startswith(("when", "every")) else "always "
    whose = f"{scene.speaker.label} asks: " if scene.speaker.label else ""
    fact = Fact(
        scene.speaker,
        "instruction",
        value,
        f"{whose}{'never ' if forbids else always}{words}",
        whole=True,
        negated=forbids,
    )
    if (choice := class_within("choice", order)) in LEXICON["convention"] and not forbids:
        fact = replace(fact, key=f"preferred_{choice}", fields={"kind": "instruction", "importance": 0.9})
    return [fact]
