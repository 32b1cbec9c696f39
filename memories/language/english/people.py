"""Works out who a clause is about, and keeps two sisters apart."""

from collections.abc import Iterator
from dataclasses import replace

from memories.language.english.scene import Scene, Subject
from memories.language.english.spelling import spell_out
from memories.language.english.vocabulary import LEXICON, starts
from memories.language.english.wording import bare, possessive
from memories.language.grammar.patterns import Match, Tokens

_PRONOUN_EXCLUDES = {"she": "male", "her": "male", "he": "female", "his": "female"}


def subjects(tokens: Tokens, scene: Scene) -> Iterator[tuple[Subject, Tokens]]:
    """Each way to read the start of a clause as a person, with the predicate that is left."""
    if match := starts("speaker", tokens) or (scene.discourse.statement and starts("user_alone", tokens)):
        yield scene.speaker, tokens[match.end :]
    elif match := starts("relative", tokens) or (scene.discourse.statement and starts("stated_relative", tokens)):
        yield relative(match, scene), tokens[match.end :]
    elif tokens and tokens[0].norm in ("she", "he", "they"):
        if person := referent(tokens[0].norm, scene):
            yield person, tokens[1:]
    else:
        for length in (2, 1):
            if len(tokens) > length and (person := named(tokens[:length], scene)):
                yield person, tokens[length:]


def relative(match: Match, scene: Scene, name: Tokens = ()) -> Subject:
    """The person or pet in a match of the `kin` pattern."""
    relation = LEXICON["relation"].canonical(match["relation"]) or ""
    modifiers = [token for token in match["modifier"] if token.norm in LEXICON["distinguishing"]]
    name = name or match["name"]
    base = _entity(relation, scene)
    if any(token.norm == "old" for token in match["modifier"]) and relation not in LEXICON["several"]:
        base, modifiers = _entity(f"former {relation}", scene), list(match["modifier"])
    elif relation in LEXICON["several"]:
        fresh = any(token.norm in ("new", "other", "second") for token in match["modifier"])
        tag = LEXICON["distinguishing"].canonical(modifiers) or ""
        base = which_one(base, relation, bare(name).casefold(), "other" if fresh and not name else tag, scene)
    words = spell_out([*modifiers, *match["relation"]]).lower()
    return Subject(base, possessive(scene.speaker, f"{words} {bare(name)}".strip()), relation, name)


def which_one(base: str, relation: str, name: str, tag: str, scene: Scene) -> str:
    """A given name tells several apart. Without one, the only one known is meant."""
    kin = {f.entity.casefold(): f.entity for f in scene.held() if f.entity.casefold().split(":")[0] == base.casefold()}
    if name:
        names = {entity: [f.value.casefold() for f in scene.held(entity, "name")] for entity in kin.values()}
        same = next((entity for entity, known in names.items() if name in known), None)
        unnamed = names.get(base) == [] and len(kin) == 1 and relation not in LEXICON["many"]
        return same or (base if unnamed else f"{base}:{name}")
    if tag:
        return f"{base}:{tag}"
    return next(iter(kin.values())) if len(kin) == 1 and relation not in LEXICON["many"] else base


def referent(pronoun: str, scene: Scene) -> Subject | None:
    for entity, label in reversed(scene.discourse.people):
        relation = relation_of(entity)
        if agrees(pronoun, relation):
            return Subject(entity, label, relation)
    return None


def agrees(pronoun: str, relation: str) -> bool:
    if pronoun in _PRONOUN_EXCLUDES:
        return not any(relation in LEXICON[name] for name in (_PRONOUN_EXCLUDES[pronoun], "plural_relation"))
    return relation in LEXICON["plural_relation"]


def named(tokens: Tokens, scene: Scene) -> Subject | None:
    """Someone called by name alone."""
    name = spell_out(tokens)
    for fact in scene.held(key="name"):
        if name.casefold() in (fact.value.casefold(), fact.value.casefold().partition(" ")[0]):
            return replace(subject_of(fact.entity, scene), label=name)
    if len(tokens) == 1 and (name in LEXICON["given_name"] or (name.istitle() and _is_speaker(name, tokens, scene))):
        return Subject(name.title(), name.title())
    return None


def _is_speaker(name: str, tokens: Tokens, scene: Scene) -> bool:
    """A memory's text names its speaker: "Ada lives in Graz"."""
    return scene.discourse.statement and bool(starts("unknown_word", tokens)) and name not in LEXICON["attribute"]


def subject_of(entity: str, scene: Scene) -> Subject:
    """Names an entity that is known only from an earlier fact."""
    if entity.casefold() == scene.speaker.entity.casefold():
        return scene.speaker
    if relation := relation_of(entity):
        name = next((fact.value for fact in scene.held(entity, "name")), "")
        return Subject(entity, possessive(scene.speaker, f"{relation} {name}".strip()), relation)
    return Subject(entity, entity if entity.istitle() or entity[-1:].isdigit() else f"the {entity}")


def relation_of(entity: str) -> str:
    word = entity.rpartition("/")[2].partition(":")[0]
    return word if LEXICON["relation"].canonical(word) == word else ""


def note_people(tokens: Tokens, scene: Scene) -> None:
    """Remembers who was named, for a later "she"."""
    for at in range(len(tokens)):
        if match := starts("relative", tokens, at):
            person = relative(match, scene)
            scene.discourse.people[:] = [*scene.discourse.people[-2:], (person.entity, person.label)]


def kin_subject(relation: str, name: str, scene: Scene) -> Subject:
    base = _entity(relation, scene)
    entity = which_one(base, relation, name.casefold(), "", scene) if relation in LEXICON["several"] else base
    return Subject(entity, possessive(scene.speaker, relation), relation)


def _entity(relation: str, scene: Scene) -> str:
    return f"{scene.speaker.entity}/{relation}" if scene.speaker.entity else relation
