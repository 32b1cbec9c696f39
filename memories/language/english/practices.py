"""Steps for what a person does, told with any verb, and for what a new practice displaces."""

from dataclasses import replace

from memories.language.english.clauses import Clause
from memories.language.english.people import subject_of
from memories.language.english.scene import Fact, Reading, Scene, stems
from memories.language.english.spelling import spell_out
from memories.language.english.templates import said
from memories.language.english.vocabulary import LEXICON, finds, fits
from memories.language.english.wording import FRAME_SUFFIX, bare, stating
from memories.language.grammar.patterns import Tokens


def practice(reading: Reading) -> list[Fact]:
    if not _is_habitual(reading):
        return []
    value = spell_out(reading.match["value"])
    return [Fact(reading.subject, "habit", value, said(reading), negated=reading.negated, open_verb=True)]


def framed(reading: Reading) -> list[Fact]:
    """ "I park on level 3" fills a frame. Another name in it adds a habit, unless the speaker tells of a change."""
    match, subject = reading.match, reading.subject
    if not _is_habitual(reading) or reading.negated:
        return []
    words = [token.norm for token in match["frame"] if token.norm not in LEXICON["determiner"]]
    words[0] = LEXICON["verb_ing"].canonical(words[0]) or words[0]
    if match["purpose"]:
        words += ["for", *(token.norm for token in match["purpose"])]
    key, value = "_".join(words) + FRAME_SUFFIX, bare(match["value"])
    key = LEXICON["frame_key"].canonical(" ".join(words)) or key
    if words[0] == "pay" and match["purpose"] and key.endswith(FRAME_SUFFIX):
        key = "_".join([*words[2:], "bill"])
    if reading.changed and not reading.scene.held(subject.entity, key):  # "fly with Delta", then "fly United"
        bare_frame = (
            f.key
            for f in reading.scene.held(subject.entity)
            if stems(f.key.replace("_", " ")) == stems(key.replace("_", " "))
        )
        key = next(bare_frame, key)
    rivals = [fact for fact in reading.scene.held(subject.entity, key) if stems(fact.value) != stems(value)]
    if rivals and (
        "also" in reading.clause.marks or not (reading.changed or _same_measure(rivals[0].value, match["value"]))
    ):
        key, value = "habit", said(reading)
    return [Fact(subject, key, value, said(reading), open_verb=True)]


def _same_measure(old: str, new: Tokens) -> bool:
    return bool(fits("measure", new)) and old.lower().split()[1:] == bare(new).lower().split()[1:]


def _is_habitual(reading: Reading) -> bool:
    """ "I plug in the charger and nothing happens" is a step in a story."""
    tokens = reading.scene.sentence.tokens
    if reading.clause.core[0].norm == "we" and finds("past_verb", tokens) and not reading.changed:
        return False
    third_person = fits("third_person", reading.match.tokens[:1]) and reading.match.tokens[0].norm != "is"
    return not (third_person or finds("narration", tokens) or reading.clause.joiner in ("then", "as", "while", "since"))


def size(reading: Reading) -> list[Fact]:
    """A bare "I wear a large now" changes the one size that is told in the same way, by number or by word."""
    value = bare(reading.match["value"])
    sizes = [f for f in reading.scene.held(reading.subject.entity) if f.key.rpartition("_")[2] == "size"]
    alike = [fact.key for fact in sizes if fact.value[:1].isdigit() == value[0].isdigit() and fact.key != "party_size"]
    key = alike[0] if reading.changed and len(alike) == 1 else "size"
    return [Fact(reading.subject, key, value, f"wear size {value}", negated=reading.negated)]


def journey(reading: Reading) -> list[Fact]:
    """ "I'm flying to Lisbon on Friday" is a flight with a date, so that it can be moved."""
    scene, match = reading.scene, reading.match
    when = scene.when(match.tokens, past=False)
    if when is None or reading.subject != scene.speaker or reading.negated:
        return []
    kind = "flight" if match["flying"] else "trip"
    entity = f"{scene.speaker.entity}/{bare(match['value']).casefold()} {kind}".lstrip("/")
    subject = replace(scene.speaker, entity=entity)
    return [Fact(subject, "date", when.value, said(reading), when=when, lapses=True, fields={"kind": "event"})]


def displaced(facts: list[Fact], clause: Clause, scene: Scene) -> list[Fact]:
    """With "instead", a many-valued slot gives up the value that is named, or else the only one of its kind."""
    if (
        len(facts) == 1
        and facts[0].subject.entity.endswith((" trip", " flight"))
        and clause.tokens[-1].norm == "instead"
    ):
        return _other_journey(facts[0], scene)
    if len(facts) != 1 or facts[0].negated or facts[0].key not in ("habit", "studies", "medication", "consumes"):
        return []
    new = facts[0]
    held = [fact for fact in scene.held(new.subject.entity, new.key) if stems(fact.value) != stems(new.value)]
    if clause.old:
        held = [fact for fact in held if stems(bare(clause.old)) & stems(fact.value)]
    elif not finds("in_its_place", clause.tokens) or any(fact.negated for fact in scene.discourse.earlier[-1:]):
        return []
    elif new.key == "habit":
        held = [fact for fact in held if fact.value.split()[0] == new.value.split()[0]]
    return [stating(new.subject, new.key, held[0].value, negated=True)] if len(held) == 1 else []


def _other_journey(new: Fact, scene: Scene) -> list[Fact]:
    others = [
        f.entity for f in scene.held(key="date") if f.entity.endswith((" trip", " flight")) and f.value == new.value
    ]
    if len(others) != 1 or others[0] == new.subject.entity:
        return []
    subject = subject_of(others[0], scene)
    return [Fact(subject, "date", "", f"{subject.label} is cancelled", whole=True, negated=True)]
