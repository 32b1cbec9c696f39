"""What a rule's `needs` can ask for, beyond its pattern."""

from collections.abc import Callable

from memories.language.english.scene import Reading, stems
from memories.language.english.spelling import respell, spell_out
from memories.language.english.vocabulary import LEXICON, class_within, finds


def _about(key: str, reading: Reading) -> bool:
    """ "I left Porto" and "I'm in Graz now" are about home only if Porto is known as one, or a new one is awaited."""
    held = reading.scene.held(reading.subject.entity, key)
    leaving = reading.old or (reading.match["value"] if reading.rule.fields.get("ended") else ())
    if leaving:
        return any(stems(spell_out(leaving)) & stems(fact.value) for fact in held)
    moved_in = key == "home" and finds("moved_in", reading.scene.sentence.tokens)
    return bool(moved_in) or reading.scene.discourse.awaited == (reading.subject.entity, key)


def _about_employer(reading: Reading) -> bool:
    """With no such cue, "I joined Contoso" and "I'm at Contoso now" still change a job that is known."""
    fields, value = reading.rule.fields, reading.match["value"]
    if LEXICON["known_place"].canonical(value):
        return False
    if _about("employer", reading):
        return True
    if not fields.get("firm_if_employed") or finds("not_a_firm", value):
        return False
    plain = fields.get("happened") or (reading.changed and value[0].text.istitle() and not reading.match["tail"])
    return bool(plain and reading.scene.held(reading.subject.entity, "employer"))


def _not_a_tool(reading: Reading) -> bool:
    """ "We moved to Zulip" is no change of home if it follows a word about tools or employers."""
    scene = reading.scene
    if LEXICON["known_place"].canonical(reading.match["value"]):
        return True
    value = reading.match["value"]
    if value[0].norm == "the" and value[-1].text.isupper():
        return False  # "the NHS"
    if reading.old:
        keys = {fact.key for fact in scene.holding(spell_out(reading.old), reading.subject.entity)}
        return not keys or bool(keys & {"home", "hometown"})
    return not (scene.discourse.topic == "uses" and reading.clause.core[0].norm == "we")


def _not_a_post(reading: Reading) -> bool:
    """ "Sam is the release manager" tells who holds a post, and the next holder must replace Sam."""
    subject, match = reading.subject, reading.match
    outsider = not (subject.relation or subject == reading.scene.speaker or reading.scene.discourse.statement)
    return not (outsider and match.tokens[1].norm == "the" and not match["tail"])


def _dated(reading: Reading, *, past: bool) -> bool:
    when = reading.scene.when(reading.match.tokens, past=past)
    if when is None or when.period is None:
        return False
    return when.period.first <= reading.scene.today if past else when.period.last >= reading.scene.today


def _nameable(reading: Reading) -> bool:
    """ "I'm Catholic" must not replace a name that is already known."""
    value = reading.match["value"]
    if reading.negated or (len(value[0].text) > 2 and value[0].text.isupper()) or class_within("label", value):
        return False
    introduced = reading.changed or "greeting" in reading.clause.marks or class_within("given_name", value)
    return bool(introduced or reading.subject.relation or not reading.scene.held(reading.subject.entity, "name"))


def _greeted(reading: Reading) -> bool:
    professional = reading.subject.relation in LEXICON["role"] and reading.changed
    return ("greeting" in reading.clause.marks or professional) and _nameable(reading)


CONDITIONS: dict[str, Callable[[Reading], bool]] = {
    "about_home": lambda reading: _about("home", reading),
    "about_employer": _about_employer,
    "affirmed": lambda reading: not reading.negated,
    "after_since": lambda reading: reading.clause.tokens[0].norm == "since" or reading.clause.joiner == "since",
    "animal": lambda reading: reading.subject.relation in LEXICON["animal"],
    "changed": lambda reading: reading.changed,
    "future": lambda reading: _dated(reading, past=False),
    "greeted": _greeted,
    "has_moved": lambda reading: bool(finds("own_move", respell(reading.scene.sentence.tokens))),
    "lasting": lambda reading: not finds("temporary", reading.clause.words),
    "nameable": _nameable,
    "negated": lambda reading: reading.negated,
    "not_a_post": _not_a_post,
    "not_a_tool": _not_a_tool,
    "pregnant": lambda reading: bool(reading.scene.holding("pregnant", reading.subject.entity)),
    "settled": lambda reading: bool(finds("for_good", reading.scene.sentence.tokens)),
    "past": lambda reading: _dated(reading, past=True),
}
