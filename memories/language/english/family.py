"""Steps for rules about names, relatives and pets."""

from dataclasses import replace

from memories.language.english.people import kin_subject, relation_of, which_one
from memories.language.english.scene import Fact, Reading, Scene, Subject
from memories.language.english.templates import list_items, said, share_evidence
from memories.language.english.vocabulary import GRAMMAR, LEXICON
from memories.language.english.wording import bare, possessive, retell, stating
from memories.language.grammar.patterns import Match, Tokens


def name_fact(subject: Subject, name: str, scene: Scene, *, renamed: bool = False, old: str = "") -> Fact:
    """A second name for one of several is a second cat, unless the speaker is putting the first one right."""
    label = subject.label.removesuffix(f" {name}")
    if subject.relation:
        known = [fact.value for fact in scene.held(subject.entity, "name")]
        label = label.removesuffix(f" {known[0]}") if known else label
    entity = subject.entity
    if subject.relation in LEXICON["several"]:
        mistaken = [fact.entity for fact in scene.holding(old) if fact.key == "name"]
        nameless = ":" in entity and not entity.endswith(":other") and not scene.held(entity, "name")
        if mistaken:
            entity = mistaken[0]
        elif not (nameless or (renamed and scene.held(entity, "name"))):
            entity = which_one(entity.partition(":")[0], subject.relation, name.casefold(), "", scene)
    subject = replace(subject, entity=entity, label=label)
    if subject.relation:
        scene.discourse.people.append((entity, f"{label} {name}"))
        return Fact(subject, "name", name, f"is called {name}", fields={"importance": 0.7})
    return Fact(subject, "name", name, f"{possessive(subject, 'name')} is {name}", whole=True)


def name(reading: Reading) -> list[Fact]:
    if reading.negated or reading.clause.core[0].norm == "we":
        return []
    value = bare(reading.match["value"])
    if value.casefold() == reading.subject.entity.casefold():
        return []
    return [name_fact(reading.subject, value, reading.scene, renamed=reading.changed, old=bare(reading.old))]


def boss(reading: Reading) -> list[Fact]:
    if reading.negated or reading.subject != reading.scene.speaker:
        return []
    return [name_fact(kin_subject("boss", "", reading.scene), bare(reading.match["value"]), reading.scene)]


def kin(reading: Reading) -> list[Fact]:
    """ "I have two kids and a dog called Rex"."""
    facts: list[Fact] = []
    values: list[Tokens] = []
    tokens, at = reading.match["value"], 0
    while item := GRAMMAR.pattern("kin_item").search(tokens, at):
        found = _counted(reading, item) if item["count"] else _single(reading, item)
        facts += [fact for fact, _ in found]
        values += [value for _, value in found]
        at = item.end
    share_evidence(facts, values, reading.clause.tokens)
    return facts


def _counted(reading: Reading, item: Match) -> list[tuple[Fact, Tokens]]:
    relation = LEXICON["relations"].canonical(item["relations"]) or ""
    words = item.tokens[item.start : item.captures["relations"][1]]
    count = LEXICON["count"].canonical(item["count"]) or bare(item["count"])
    found = [
        (Fact(reading.subject, _count_key(relation), count, f"have {bare(words)}", negated=reading.negated), words)
    ]
    return found + _each_named(item, reading.scene) if reading.subject == reading.scene.speaker else found


def names(reading: Reading) -> list[Fact]:
    """ "My kids are Leo and Mia"."""
    found = _each_named(reading.match, reading.scene)
    facts = [fact for fact, _ in found]
    share_evidence(facts, [name for _, name in found], reading.clause.tokens)
    return facts


def _each_named(match: Match, scene: Scene) -> list[tuple[Fact, Tokens]]:
    one = kin_subject(LEXICON["relations"].canonical(match["relations"]) or "", "", scene)
    base = one.entity.partition(":")[0]
    return [
        (
            Fact(replace(one, entity=f"{base}:{bare(name).casefold()}"), "name", bare(name), f"is called {bare(name)}"),
            name,
        )
        for name in list_items(match["names"])
    ]


def _single(reading: Reading, item: Match) -> list[tuple[Fact, Tokens]]:
    scene, relation = reading.scene, LEXICON["relation"].canonical(item["relation"]) or ""
    words = item.tokens[item.start : item.captures["relation"][1]]
    if relation in LEXICON["many"] and not item["name"]:
        return []
    verb = reading.match.tokens[0]
    say = f"have {retell(words, scene)}"
    if (when := scene.when(reading.match.tokens, past=True)) or verb.norm in ("adopted", "rescued"):
        say = f"{verb.norm if verb.norm != 'have' else 'got'} {retell(words, scene)} {when.phrase if when else ''}"
    key = "pet" if relation in LEXICON["animal"] else "family"
    found = [(Fact(reading.subject, key, relation, say, negated=reading.negated), words)]
    if reading.subject == scene.speaker and not reading.negated:
        one = kin_subject(relation, bare(item["name"]), scene)
        scene.discourse.people.append((one.entity, one.label))
        if item["name"]:
            found.append((name_fact(one, bare(item["name"]), scene), item["name"]))
    return found


def no_kin(reading: Reading) -> list[Fact]:
    if not reading.negated and reading.match.tokens[1].norm != "no":
        return []
    relation = LEXICON["relations"].canonical(reading.match["value"]) or ""
    return [Fact(reading.subject, _count_key(relation), "0", f"have no {bare(reading.match['value'])}")]


def death(reading: Reading) -> list[Fact]:
    subject, scene = reading.subject, reading.scene
    if not subject.relation or reading.negated:
        return []
    facts = [Fact(subject, "event", "died", said(reading), fields={"importance": 0.8})]
    others = {fact.entity for fact in scene.held() if relation_of(fact.entity) == subject.relation} - {subject.entity}
    if not others and any(fact.key == "pet" for fact in scene.holding(subject.relation, scene.speaker.entity)):
        facts.append(stating(scene.speaker, "pet", subject.relation, negated=True))
    return facts


def _count_key(relation: str) -> str:
    plural = f"{relation}ren" if relation.endswith("child") else f"{relation}s"
    return f"number_of_{plural.replace(' ', '_')}"
