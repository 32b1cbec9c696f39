"""Reads a new value that comes alone: "sorry, I meant 9091", "it's Thursday now"."""

from memories.language.english.clauses import Clause
from memories.language.english.family import name_fact
from memories.language.english.people import subject_of
from memories.language.english.scene import Fact, Held, Reading, Scene
from memories.language.english.spelling import spell_out
from memories.language.english.things import valued
from memories.language.english.values import same_shape, shape_of, suits
from memories.language.english.vocabulary import GRAMMAR, class_within, fits
from memories.language.english.wording import FRAME_SUFFIX, bare, stating
from memories.language.extraction import KnownFact
from memories.language.grammar.tokens import tokenize


def read_correction(clause: Clause, scene: Scene) -> list[Fact]:
    for rule, match in GRAMMAR.matches("correction", clause.core):
        reading = Reading(scene, clause, rule, match, scene.speaker)
        if facts := _announced(reading):
            return facts
        if (rule.fields.get("explicit") or reading.changed) and (target := _target(reading)):
            return new_value(reading, target)
    return []


def _announced(reading: Reading) -> list[Fact]:
    """ "I changed my number, it's 555-0199"."""
    if reading.scene.discourse.awaited is None:
        return []
    (entity, key), value = reading.scene.discourse.awaited, reading.match["value"]
    if key == "phone" and class_within("product", value) == "phone_model":
        return [Fact(reading.subject, "phone_model", bare(value), f"use {spell_out(value)}")]
    referring = len(reading.match.tokens) > len(value) or reading.changed or shape_of(value) != "words"
    if not referring or not suits(key, value, changed=False):
        return []
    return new_value(reading, KnownFact(entity, key, ""))


def _target(reading: Reading) -> Held | None:
    scene, value = reading.scene, reading.match["value"]
    if not fits("plain", value):
        return None
    if reading.old:
        when = scene.when(reading.old, past=False)
        return next(iter(scene.holding(when.value if when else bare(reading.old))), None)
    recent = [fact for fact in reversed(scene.discourse.earlier[-3:]) if fact.key not in ("event", "upcoming")]
    if shape_of(value) != "words":
        alike = [fact for fact in recent or scene.held() if not fact.multi and same_shape(fact, value)]
        return alike[0] if alike and (recent or len(alike) == 1) else None
    if not recent or shape_of(tokenize(recent[0].value)) != "words":
        return None
    last = recent[0]
    return last if _is_alike(reading, last) else None


def _is_alike(reading: Reading, last: Held) -> bool:
    """A word replaces a word only if they are plainly of a kind."""
    value, before = reading.match["value"], tokenize(last.value)
    if any(class_within(name, value) and class_within(name, before) for name in ("product", "diet", "status", "color")):
        return True
    proper = value[0].text.istitle() and (last.value[:1].isupper() or "correction" in reading.clause.marks)
    if reading.rule.fields.get("explicit"):
        return len(value) <= 3 and (proper or not last.value[:1].isupper() or len(value) == 1)
    referring = reading.match.tokens[0].norm in ("it", "that")
    if last.key.startswith("favorite_"):
        return referring and suits(last.key, value, changed=True)
    return proper and not last.multi and (referring or last.negated or "correction" in reading.clause.marks)


def new_value(reading: Reading, target: Held) -> list[Fact]:
    scene, value = reading.scene, bare(reading.match["value"])
    subject = subject_of(target.entity, scene)
    if target.key == "name":
        return [name_fact(subject, value, scene, renamed=True)]
    if target.multi:
        if target.key not in GRAMMAR.tables["says"]:
            return []
        return [stating(subject, target.key, target.value, negated=True), stating(subject, target.key, value)]
    if target.key in GRAMMAR.tables["says"] or target.key.endswith(FRAME_SUFFIX):
        return [stating(subject, target.key, value)]
    return [valued(reading, subject, target.key)]
