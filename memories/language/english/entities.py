"""Finds which known thing or person an attribute belongs to."""

from dataclasses import replace

from memories.language.english.people import agrees, kin_subject, named, referent, relation_of, relative, subject_of
from memories.language.english.scene import Reading, Scene, Subject, stems
from memories.language.english.spelling import spell_out
from memories.language.english.vocabulary import LEXICON, fits
from memories.language.english.wording import bare
from memories.language.grammar.patterns import Tokens
from memories.language.keys import KEYS

_CLIPPED = 3  # letters that may stand for a longer word


def find_holder(reading: Reading, key: str) -> Subject | None:
    match, scene = reading.match, reading.scene
    owner = match["owner"][0].norm if match["owner"] else ""
    if match["relation"]:
        return relative(match, scene)
    if match["pronoun"]:
        pronoun = match["pronoun"][0].norm
        return _last_thing(scene, key) if pronoun in ("it", "its") else _person(reading, pronoun, key)
    if not match["thing"]:
        return _implied(reading, key, owner)
    if relation := LEXICON["relation"].canonical(match["thing"]):
        return kin_subject(relation, "", scene) if relation in LEXICON["animal"] or owner != "the" else None
    if not owner and (person := named(match["thing"], scene)):
        return person
    if fits("no_thing", match["thing"]):
        return None
    words = [*match["destination"], *match["thing"]]
    thing = thing_named(words, scene, loosely=reading.changed or key == "status", owned=owner == "my")
    if reading.changed and key not in KEYS and not scene.held(thing.entity) and scene.held(scene.speaker.entity, key):
        return replace(thing, entity=scene.speaker.entity)  # "the deadline", and later "the project deadline"
    return thing


def known_slot(reading: Reading) -> tuple[Subject, str] | None:
    """The slot that these words name, however they divide between thing and attribute, or the only one they shorten."""
    match, scene = reading.match, reading.scene
    words = stems(spell_out([*match["thing"], *match["attribute"]])) - {"number"}
    if match["relation"] or match["pronoun"] or not words:
        return None
    holders = {scene.speaker.entity, *_things(scene)}
    slots = {
        (fact.entity, fact.key): stems(fact.key.replace("_", " "))
        for fact in scene.held()
        if fact.key not in KEYS and fact.entity in holders
    }
    same = [slot for slot, key in slots.items() if match["thing"] and words == key | stems(_own_name(slot[0], scene))]
    if not same and reading.changed and not any(words == key for key in slots.values()):
        head = stems((match["attribute"] or match["thing"])[-1].text)
        same = [
            slot
            for slot, key in slots.items()
            if words < key and "favorite" not in key - words and head == stems(slot[1].rpartition("_")[2])
        ]
    return (subject_of(same[0][0], scene), same[0][1]) if len(same) == 1 else None


def _own_name(entity: str, scene: Scene) -> str:
    return "" if entity == scene.speaker.entity else entity.rpartition("/")[2]


def thing_named(tokens: Tokens, scene: Scene, *, loosely: bool, owned: bool = False) -> Subject:
    """ "billing" is "the billing service". Only `loosely` is "the appointment" the one at the dentist's."""
    typed = bare(tokens)
    entity = " ".join(word.lstrip("#") for word in typed.casefold().split() if word != "number")
    speaker = scene.speaker.entity
    prefix = f"{speaker}/" if speaker else ""
    known = [name for name in _things(scene) if "/" not in name or name.casefold().startswith(prefix.casefold())]
    words = stems(entity)
    scored = [(name, stems(name.rpartition("/")[2])) for name in known]
    same = [name for name, other in scored if other == words]
    close = [
        name for name, other in scored if _is_short_for(words, other, loosely) or _is_short_for(other, words, False)
    ]
    if same or len(close) == 1:
        found = (same or close)[0]
        if len(found) > len(entity) + len(prefix):
            typed = found.rpartition("/")[2]
        entity = found
    elif owned:
        entity = prefix + entity
    if entity.startswith(prefix) and prefix:
        return Subject(entity, f"{speaker}'s {typed}")
    proper = typed[-1:].isdigit() or (typed.istitle() and tokens[0] is not scene.sentence.tokens[0])
    return Subject(entity, typed if proper else f"the {typed}")


def _is_short_for(short: set[str], full: set[str], loosely: bool) -> bool:
    if loosely and short & full:  # "chem exam"
        clipped = {next((w for w in full if len(word) >= _CLIPPED and w.startswith(word)), word) for word in short}
        if clipped <= full and clipped != short:
            return True
    if not short or not short < full:
        return False
    return loosely or all(word in LEXICON["thing_type"] or word in LEXICON["tracked"] for word in full - short)


def _things(scene: Scene) -> list[str]:
    entities = dict.fromkeys(fact.entity for fact in scene.held())
    return [name for name in entities if name and name != scene.speaker.entity and not relation_of(name)]


def _person(reading: Reading, pronoun: str, key: str) -> Subject | None:
    """With nobody named, "her new teacher" is about the only relative who has one. Anyone has an age or a home."""
    scene = reading.scene
    if scene.discourse.people or key in KEYS or not (reading.changed or reading.match.tokens[1].norm == "new"):
        return referent(pronoun, scene)
    relatives = {fact.entity for fact in scene.held(key=key) if relation_of(fact.entity)}
    holders = {entity for entity in relatives if agrees(pronoun, relation_of(entity))}
    return subject_of(holders.pop(), scene) if len(holders) == 1 else None


def _last_thing(scene: Scene, key: str) -> Subject | None:
    """What "it" is: the thing of the last fact, or else the only one that has this key."""
    earlier = scene.discourse.earlier
    if earlier and earlier[-1].entity in _things(scene):
        return subject_of(earlier[-1].entity, scene)
    holders = {fact.entity for fact in scene.held(key=key)} if key else set()
    return subject_of(holders.pop(), scene) if len(holders) == 1 else None


def _implied(reading: Reading, key: str, owner: str) -> Subject | None:
    """Whose is "the port" or "my address"? A restaurant's "the address" must not replace the speaker's."""
    scene = reading.scene
    if key in KEYS or key.startswith("favorite_"):
        return scene.speaker if owner != "the" or reading.match.tokens[1].norm in ("user", "customer") else None
    holders = list(dict.fromkeys(fact.entity for fact in scene.held(key=key) if not relation_of(fact.entity)))
    if owner == "my" and (key != "deadline" or not reading.changed):
        return scene.speaker
    earlier = scene.discourse.earlier
    if earlier and earlier[-1].entity in _things(scene) and (not holders or earlier[-1].entity in holders):
        return subject_of(earlier[-1].entity, scene)
    if len(holders) > 1:
        return None
    if holders:
        return subject_of(holders[0], scene)
    return None if key in LEXICON["needs_holder"] else scene.speaker
