"""Reads one English sentence, clause by clause."""

from collections.abc import Sequence
from dataclasses import replace

from memories.language.english.answers import confirmation, statements
from memories.language.english.clauses import Clause, split_clauses, strip
from memories.language.english.corrections import read_correction
from memories.language.english.descriptions import read_description
from memories.language.english.people import note_people, subjects
from memories.language.english.practices import displaced
from memories.language.english.predicates import read_predicate
from memories.language.english.requests import read_forget, read_instruction
from memories.language.english.scene import Fact, Scene
from memories.language.english.spelling import respell
from memories.language.english.things import read_thing
from memories.language.english.updates import read_update
from memories.language.english.vocabulary import LEXICON, finds, fits, starts
from memories.language.english.wording import to_candidate
from memories.language.extraction import Dropped, Extraction
from memories.language.grammar.language import Discourse
from memories.language.grammar.sentences import Sentence
from memories.language.keys import KEYS


class English:
    def read(self, sentence: Sentence, discourse: Discourse) -> Extraction:
        scene, result = Scene(sentence, discourse), Extraction()
        tokens = respell(sentence.tokens)
        discourse.called_off = bool(fits("calling_off", tokens))
        if fits("retraction", tokens):
            discourse.retracted = True
            return result
        for reason in ("sarcasm", "fiction"):
            if LEXICON[reason].occurs_in(tokens):
                return Extraction(dropped=[Dropped(reason, sentence.span_of(tokens))])
        if (
            discourse.question
            and "?" not in sentence.ending
            and (confirmed := confirmation(tokens, discourse.question))
        ):
            _keep(_read_claim(confirmed, scene), confirmed, scene, result)
        _read_clauses(list(split_clauses(tokens)), scene, result)
        return result


def _read_clauses(clauses: Sequence[Clause], scene: Scene, result: Extraction) -> None:
    asking = [bool(starts("asking", clause.words)) for clause in clauses]
    if "?" in scene.sentence.ending and not any(asking) and not starts("asks_for_change", clauses[-1].tokens):
        if halves := fits("claim_then_question", clauses[-1].tokens):
            clauses = [*clauses[:-1], strip(halves["claim"], clauses[-1].joiner), strip(halves["question"])]
        asking = [clause is clauses[-1] for clause in clauses]
    unasserted = ""
    for clause, asks in zip(clauses, asking, strict=True):
        span = scene.sentence.span_of(clause.tokens)
        if _hands_over(clause, last=clause is clauses[-1]):
            scene.discourse.muted = True
            result.dropped.append(Dropped("not_own_words", span))
            return
        if clause.joiner in LEXICON["fresh_start"] or (unasserted == "question" and clause.joiner not in ("and", "or")):
            unasserted = ""
        # In "it's easy to get lost and forget that", nothing is asked for.
        addressed = not unasserted and not (scene.about_other and clause.joiner == "and")
        if addressed and (forget := read_forget(clause, scene)):
            result.forgets.append(forget)
        elif addressed and (facts := read_instruction(clause, scene)):
            _keep(facts, Clause(clause.tokens), scene, result)
        elif unasserted := unasserted or _mood(clause, asks):
            if unasserted != "question":
                result.dropped.append(Dropped(unasserted, span))
        else:
            _read_statement(clause, scene, result, first=clause is clauses[0])


def _hands_over(clause: Clause, *, last: bool) -> bool:
    """Whether what follows is someone else's text, or make-believe."""
    introduces = last and clause.tokens[-1].norm == ":" and finds("introduces_text", clause.words)
    return bool(starts("frame", clause.words) or introduces)


def _mood(clause: Clause, asks: bool) -> str:
    """Why the clause, and what hangs on it, asserts nothing."""
    if asks:
        return "question"
    if starts("hypothetical", clause.words):
        return "hypothetical"
    return "reported" if finds("report", clause.words) else ""


def _read_statement(clause: Clause, scene: Scene, result: Extraction, *, first: bool) -> None:
    if first and scene.discourse.question:
        for meant in statements(clause, scene.discourse.question):
            if (facts := read_instruction(meant, scene) or _read_claim(meant, scene)) and not isinstance(facts, str):
                _keep(facts, meant, scene, result)
                return
    note_people(clause.core, scene)
    before = replace(scene)
    found = _read_claim(clause, scene) or read_correction(clause, scene)
    if not found or isinstance(found, str):
        found = _read_loosely(clause, before, scene, found)
    elif finds("arrow", clause.tokens) or all(_opens_a_slot(fact, scene) for fact in found):
        found = read_update(clause, scene, exact=True) or found
    if not found and finds("secret", clause.tokens):
        found = "secret"
    if not found and clause.words and scene.discourse.statement:
        found = "not_understood"
    if not isinstance(found, str):
        found = [*displaced(found, clause, scene), *found]
    _keep(found, clause, scene, result)
    if found and not isinstance(found, str) and found[-1].negated:
        _keep(read_update(clause, scene), clause, scene, result)


def _read_loosely(clause: Clause, before: Scene, scene: Scene, refused: list[Fact] | str) -> list[Fact] | str:
    """Open wording opens a slot only if it changes no known one. `before` is the scene as the last clause left it."""
    found: list[Fact] | str = []
    if not (refused or scene.discourse.statement):
        found = read_description(clause, scene) or read_predicate(clause, before, "practice")
    if isinstance(found, str) or not found:
        return read_update(clause, scene) or refused
    scene.subject, scene.about_other = before.subject, False
    if any(not held.multi for held in scene.held(found[0].subject.entity, found[0].key)):
        return found
    return read_update(clause, scene) or found


def _opens_a_slot(fact: Fact, scene: Scene) -> bool:
    """A slot named in new words may be a known one, which would otherwise stay behind with its old value."""
    return fact.key in ("event", "uses") or not (fact.key in KEYS or scene.held(fact.subject.entity, fact.key))


def _read_claim(clause: Clause, scene: Scene) -> list[Fact] | str:
    found = read_predicate(clause, scene)
    if not found:
        other = next((person for person, _ in subjects(clause.core, scene) if person.relation), None)
        scene.subject = scene.speaker if fits("short_own_clause", clause.core) else other
    if finds("infinitive", clause.core):
        scene.subject = None  # in "I want to sing and teach", nobody teaches yet
    scene.about_other = not found and bool(starts("other_subject", clause.core))
    if found and found != "past_state":
        return found
    return read_thing(clause, scene) or found


def _keep(found: list[Fact] | str, clause: Clause, scene: Scene, result: Extraction) -> None:
    if isinstance(found, str):
        result.dropped.append(Dropped(found, scene.sentence.span_of(clause.tokens)))
        return
    for fact in found:
        candidate = to_candidate(fact, clause, scene)
        result.candidates.append(candidate)
        scene.discourse.earlier.append(candidate)
        scene.discourse.topic = fact.key
        scene.discourse.awaited = (candidate.entity, fact.key) if fact.negated and not candidate.multi else None
