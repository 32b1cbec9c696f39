"""Reads attributes: "the X of Y is Z" in its many wordings."""

from collections.abc import Callable
from dataclasses import replace

from memories.language.english.changes import end
from memories.language.english.clauses import Clause
from memories.language.english.entities import find_holder, known_slot, thing_named
from memories.language.english.family import name, name_fact, names
from memories.language.english.people import relative, subject_of
from memories.language.english.scene import Fact, Reading, Scene, Subject
from memories.language.english.spelling import spell_out
from memories.language.english.templates import from_template, said
from memories.language.english.values import attribute_key, is_timed, same_shape, suits
from memories.language.english.vocabulary import GRAMMAR, LEXICON, class_within, fits
from memories.language.english.wording import bare, possessive, retell, stating
from memories.language.grammar.patterns import Tokens

_DATED_KEYS = ("deadline", "date", "expiry")


def read_thing(clause: Clause, scene: Scene) -> list[Fact]:
    for rule, match in GRAMMAR.matches("thing", clause.core):
        reading = Reading(scene, clause, rule, match, scene.speaker)
        if facts := _STEPS[rule.fields.get("then", "template")](reading):
            return facts
    return []


def _template(reading: Reading) -> list[Fact]:
    fields = reading.rule.fields
    holder = reading.subject if fields.get("speaker") else find_holder(reading, fields["key"])
    if holder is None:
        return []
    if holder == reading.subject and not fields.get("speaker"):
        return [valued(reading, holder, fields["key"])]
    return from_template(replace(reading, subject=holder))


def valued(reading: Reading, holder: Subject, key: str, noun: str = "") -> Fact:
    """ "The gateway's port is 9090", whatever verb the speaker used."""
    scene, value = reading.scene, reading.match["value"]
    dated = key in _DATED_KEYS or key.endswith("_date")
    when = scene.when(value, past=False) if dated else None
    stored, told = bare(value), retell(value, scene, literal_dates=not dated)
    if when:
        stored = when.value
        before = next((fact.value for fact in scene.held(holder.entity, key)), "").partition(" ")[0]
        if when.period is None and before.count("-") == 2:  # "moved to 4pm" keeps its day
            stored, told = f"{before} {stored}", f"on {before} at {stored}"
            when = scene.when([replace(value[0], text=before)], past=False)
        elif key == "date" and when.named and not told.lower().startswith(("on ", "in ", "at ")):
            told = f"on {told}"
    noun = noun or key.replace("_", " ")
    topic = holder.label if key == "date" and holder != scene.speaker else possessive(holder, noun)
    verb = "are" if noun == "pronouns" else "is"
    fields = {"kind": "preference"} if key.startswith(("favorite_", "preferred_")) else {}
    if key == "date" and when and when.period:
        fields = {"kind": "event"}
    return Fact(
        holder, key, stored, f"{topic} {verb} {told}", whole=True, when=when, lapses=key == "date", fields=fields
    )


def _attribute(reading: Reading) -> list[Fact]:
    match, scene = reading.match, reading.scene
    key = attribute_key(match["attribute"], match["value"])
    holder = find_holder(reading, key)
    if slot := known_slot(reading):
        holder, key = slot
    if holder is None or not suits(key, match["value"], changed=reading.changed):
        return []
    if key in _DATED_KEYS and not scene.held(holder.entity, key):
        key = next((fact.key for fact in scene.held(holder.entity) if fact.key in _DATED_KEYS and reading.changed), key)
    if key == "name" and (holder.relation or holder == scene.speaker):
        if not fits("any_name", match["value"]):
            return []
        return [name_fact(holder, bare(match["value"]), scene, renamed=reading.changed, old=bare(reading.old))]
    if key == "major":
        return [Fact(holder, key, bare(match["value"]), f"major in {bare(match['value'])}")]
    if key in ("home", "employer", "occupation", "diet", "age") and not match["thing"]:
        return [stating(holder, key, bare(match["value"]))]
    noun = spell_out(match["attribute"]).lower()
    return [valued(reading, holder, key, "phone number" if noun == "number" and key == "phone" else noun)]


def _unnamed_attribute(reading: Reading) -> list[Fact]:
    """ "The demo is on Friday", "billing moved to 9091", "my locker is 418": the value tells which attribute."""
    match, scene, value = reading.match, reading.scene, reading.match["value"]
    if (slot := known_slot(reading)) and suits(slot[1], value, changed=reading.changed):
        return [valued(reading, *slot)]
    timed = value[0].kind in ("time", "schedule")
    holder = find_holder(reading, "date" if timed else "")
    if holder is None:
        return []
    held = [fact for fact in scene.held(holder.entity) if not fact.multi]
    if timed:
        keys = [fact.key for fact in held if is_timed(fact.key)]
        key = next((key for key in keys if key in _DATED_KEYS), keys[0] if len(keys) == 1 else "")
        scheduled = key or class_within("appointment", match["thing"]) or (match["changed"] and match["thing"])
        when = scene.when(value, past=False)
        own = match["owner"] and match["owner"][0].norm != "the" and not holder.relation
        fixed = own and (when is None or when.named or when.clock)
        return [valued(reading, holder, key or "date")] if scheduled or fixed else []
    if match["pronoun"]:
        return []
    if alike := [fact for fact in held if same_shape(fact, value)]:
        return [valued(reading, holder, alike[0].key)] if len(alike) == 1 else []
    places = [fact.key for fact in held if fact.key in ("location", "region", "host", "room")]
    if match["changed"] and len(places) == 1 and fits("place_name", value):
        return [valued(reading, holder, places[0])]
    owner = match["owner"][0].norm if match["owner"] else ""
    if not fits("quantity" if owner == "the" else "identifier", value) or not owner or holder.relation:
        return []
    key = attribute_key(match["thing"], value)
    return [valued(reading, scene.speaker, key, spell_out(match["thing"]))]


def _status(reading: Reading) -> list[Fact]:
    match, scene = reading.match, reading.scene
    holder, value = find_holder(reading, "status"), bare(match["value"])
    if holder is None or holder == scene.speaker:
        return []
    dated = scene.held(holder.entity, "date")
    if dated and value.lower() in ("cancelled", "canceled"):
        return [Fact(holder, "date", "", f"{holder.label} is cancelled", whole=True, negated=True)]
    if not (scene.held(holder.entity, "status") or fits("tracked_thing", match["thing"])):
        return []
    return [Fact(holder, "status", value, f"{possessive(holder, 'status')} is {value}", whole=True)]


def _release(reading: Reading) -> list[Fact]:
    holder = find_holder(reading, "version") if reading.match["thing"] else reading.subject
    return [valued(reading, holder, "version")] if holder else []


def _thing_uses(reading: Reading) -> list[Fact]:
    value = reading.match["value"]
    key = class_within("product", value)
    holder = find_holder(reading, key)
    if holder is None or not (reading.scene.held(holder.entity) or fits("own_thing", reading.clause.core)):
        return []
    return [Fact(holder, key, bare(value), f"use {spell_out(value)}")]


def _named(reading: Reading) -> list[Fact]:
    match, scene = reading.match, reading.scene
    renamed = any(token.norm in ("renamed", "renaming") for token in match.tokens)
    if match["relation"]:
        return [name_fact(relative(match, scene), bare(match["value"]), scene, renamed=renamed or reading.changed)]
    holder = find_holder(reading, "name")
    if holder and holder.relation:
        return [name_fact(holder, bare(match["value"]), scene, renamed=True)]
    return [valued(reading, holder, "name")] if holder else []


def _renaming(reading: Reading) -> list[Fact]:
    if holder := find_holder(reading, "name"):
        reading.scene.discourse.people.append((holder.entity, holder.label))
    return []


def _announcement(reading: Reading) -> list[Fact]:
    key = attribute_key(reading.match["attribute"], ()) if reading.match["attribute"] else "port"
    key = "phone" if key == "number" else key
    if holder := find_holder(reading, key):
        reading.scene.discourse.awaited = (holder.entity, key)
    return []


def _withdrawn(reading: Reading) -> list[Fact]:
    """ "The gateway's port is no longer 8080" ends that value, if it is the one held."""
    _announcement(reading)
    entity, key = reading.scene.discourse.awaited or ("", "")
    held = [fact for fact in reading.scene.holding(bare(reading.match["value"]), entity) if fact.key == key]
    return [stating(subject_of(entity, reading.scene), key, fact.value, negated=True) for fact in held]


def _contact(reading: Reading) -> list[Fact]:
    value = reading.match["value"]
    key = "email" if fits("mailbox", value) else "phone" if fits("phone_number", value) else ""
    return [valued(reading, reading.subject, key, "phone number" if key == "phone" else key)] if key else []


def appointment(reading: Reading) -> list[Fact]:
    """ "I have a dentist appointment on Friday" is a thing with a date, so that it can be moved."""
    scene, words = reading.scene, _without_adjectives(reading.match["thing"])
    when = scene.when(reading.match.tokens, past=False)
    if when is None or reading.subject != scene.speaker:
        return [Fact(reading.subject, "upcoming", said(reading), said(reading), when=when, lapses=True)]
    thing = thing_named(words, scene, loosely=False, owned=True)
    say = said(reading).replace("have got ", "have ", 1)
    return [
        Fact(
            replace(scene.speaker, entity=thing.entity),
            "date",
            when.value,
            say,
            when=when,
            lapses=True,
            fields={"kind": "event"},
        )
    ]


def _without_adjectives(tokens: Tokens) -> Tokens:
    return [token for token in tokens if token.norm not in LEXICON["vague"]] or tokens


_STEPS: dict[str, Callable[[Reading], list[Fact]]] = {
    "announcement": _announcement,
    "attribute": _attribute,
    "withdrawn": _withdrawn,
    "contact": _contact,
    "end": end,
    "introduction": lambda reading: name(reading) if "greeting" in reading.clause.marks else [],
    "names": names,
    "named": _named,
    "release": _release,
    "renaming": _renaming,
    "status": _status,
    "template": _template,
    "thing_uses": _thing_uses,
    "unnamed_attribute": _unnamed_attribute,
}
