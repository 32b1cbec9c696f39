"""Reads a clause as a person and what is said of them."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from memories.language.english import changes, family, practices, things
from memories.language.english.clauses import Clause
from memories.language.english.conditions import CONDITIONS
from memories.language.english.people import subjects
from memories.language.english.scene import Fact, Reading, Scene, Subject
from memories.language.english.spelling import POSSESSIVE
from memories.language.english.templates import from_template
from memories.language.english.verbs import base_form
from memories.language.english.vocabulary import GRAMMAR, LEXICON, finds, fits, starts
from memories.language.english.wording import bare
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.tokens import Token

STEPS: dict[str, Callable[[Reading], list[Fact]]] = {
    "appointment": things.appointment,
    "boss": family.boss,
    "death": family.death,
    "dose": changes.dose,
    "eats_again": changes.eats_again,
    "end": changes.end,
    "framed": practices.framed,
    "journey": practices.journey,
    "kin": family.kin,
    "name": family.name,
    "new_habit": changes.new_habit,
    "no_kin": family.no_kin,
    "past_state": changes.past_state,
    "practice": practices.practice,
    "preference": changes.preference,
    "schedule": changes.schedule,
    "size": practices.size,
    "switch": changes.switch,
    "template": from_template,
    "use": changes.use,
}


def read_predicate(clause: Clause, scene: Scene, group: str = "fact") -> list[Fact] | str:
    """The facts, or the reason why a statement was left out."""
    naming: list[Fact] = []
    for subject, predicate, stated in _readings(clause, scene):
        if subject.name:
            naming = [family.name_fact(subject, bare(subject.name), scene)]
            naming[0].part = [token for token in clause.tokens if token.end <= subject.name[-1].end]
        if found := _apply_rules(clause, scene, subject, predicate, stated, group):
            scene.subject = subject
            if isinstance(found, str):
                return naming or found
            for fact in found if naming else ():
                fact.part = [token for token in fact.part or clause.tokens if token.start >= subject.name[-1].end]
            return [*naming, *found]
    return naming if naming and not finds("possessive", clause.core) else []


def _readings(clause: Clause, scene: Scene) -> Iterator[tuple[Subject, Tokens, bool]]:
    """Subjects with their predicates, and whether the subject is certain rather than merely left out."""
    core = clause.core
    found = list(subjects(core, scene))
    for subject, predicate in found:
        if predicate and predicate[0].norm == POSSESSIVE:
            yield from ((subject, [_word(verb, predicate[0]), *predicate[1:]], True) for verb in ("is", "have"))
        elif predicate:
            yield subject, predicate, True
    if found or not core or (scene.about_other and clause.joiner == "and"):
        return
    if core[0].norm == "like" and clause.joiner not in ("and", "but"):
        return  # "..., like a dream"
    subject = scene.subject or scene.speaker
    third_person = core[0].norm in LEXICON["verb_s"] or core[0].text.lower() in ("is", "has", "does")
    imperative = core[0].norm in LEXICON["verb"] and not third_person
    certain = scene.subject is not None or (scene.discourse.statement and not imperative)
    if subject == scene.speaker and third_person and not scene.discourse.statement:
        return
    if subject != scene.speaker and imperative:
        subject, certain = scene.speaker, False
    yield subject, core, certain or core[0].text.lower() == "am" or _drops_i(clause)
    yield from ((subject, predicate, stated) for predicate, stated in _with_verb_restored(clause, certain))


def _with_verb_restored(clause: Clause, certain: bool) -> Iterator[tuple[Tokens, bool]]:
    core = clause.core
    if core[0].norm == "as" and starts("complement", core, 1):
        yield [_word("is", core[0]), *core[1:]], True
    if starts("complement", core):
        yield [_word("is", core[0]), *core], certain
    if "change" in clause.marks and starts("ongoing", core):
        yield [_word("is", core[0]), *core], True
    if core[0].norm == "been":
        yield [_word("have", core[0]), *core], certain or bool(finds("duration", core))
    if own := fits("self_description", core):
        yield [_word("is", core[0]), _word("a", core[0]), *own["description"]], True


def _drops_i(clause: Clause) -> bool:
    """ "Don't eat beef any more" and "still love sushi" are no orders."""
    return bool(starts("own_verb", clause.words)) and ("change" in clause.marks or clause.tokens[0].norm == "still")


def _word(word: str, beside: Token) -> Token:
    return Token(word, word, beside.start, beside.start, "word")


def _apply_rules(
    clause: Clause, scene: Scene, subject: Subject, predicate: Tokens, stated: bool, group: str
) -> list[Fact] | str:
    if group == "practice" and subject.relation not in LEXICON["plural_relation"] and subject != scene.speaker:
        predicate = _without_ending(predicate)
    elif group == "practice" and not (
        starts("own_subject", clause.core) or clause.joiner == "and" or predicate[0].norm == "is"
    ):
        return []
    predicate, negated = _affirmative(predicate, clause)
    for rule, match in GRAMMAR.matches(group, predicate):
        fields = rule.fields
        reading = Reading(scene, clause, rule, match, subject, negated)
        if not (stated or fields.get("bare")) or (negated and (fields.get("negated") or fields.get("future"))):
            continue
        if not _timely(reading) or not all(CONDITIONS[need](reading) for need in fields.get("needs", ())):
            continue
        if "topic" in fields:
            scene.discourse.awaited = (subject.entity, fields["topic"])
        if "drop" in fields:
            return str(fields["drop"])
        if facts := STEPS[fields.get("then", "template")](reading):
            return facts
        if fields.get("then") == "past_state":
            return "past_state"
    return []


def _without_ending(predicate: Tokens) -> Tokens:
    """Of one other person only a verb in the third person is a statement: "my son repairs clocks"."""
    verb = predicate[0]
    if not fits("third_person", [verb]):
        return predicate if verb.norm in LEXICON["auxiliary"] else []
    base = LEXICON["verb_s"].canonical([verb]) or base_form(verb.norm)
    return [replace(verb, text=base, norm=base), *predicate[1:]]


def _affirmative(predicate: Tokens, clause: Clause) -> tuple[Tokens, bool]:
    """The predicate without its negation or emphatic "do", and with its verb in the base form."""
    negation = starts("negation", predicate)
    if negation:
        if any(token.norm == "longer" for token in predicate[: negation.end]):
            clause.marks.add("change")
        predicate = [*negation["is"], *predicate[negation.end :]]
    elif starts("emphatic", predicate):
        predicate = predicate[1:]
    if predicate and predicate[0].norm != "is" and (base := LEXICON["verb_s"].canonical(predicate[:1])):
        predicate = [replace(predicate[0], text=base, norm=base), *predicate[1:]]
    return predicate, bool(negation)


def _timely(reading: Reading) -> bool:
    """What holds only "this week", or not until next month, is not a present state."""
    fields = reading.rule.fields
    if fields.get("future") or "drop" in fields or finds("since_then", reading.match.tokens):
        return True
    when = reading.scene.when(reading.match.tokens, past=True)
    if when is None or when.period is None:
        return True
    return bool(fields.get("happened")) and when.period.first <= reading.scene.today
