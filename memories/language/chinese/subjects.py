"""Names the entity that a clause is about, reusing one that is already known wherever the same one is meant."""

from dataclasses import replace

from memories.language.batch_cache import batch_cache
from memories.language.chinese.claims import Context, Subject
from memories.language.chinese.values import (
    is_abstract,
    is_city,
    is_full_name,
    is_name_of_something,
    is_noun,
    is_phrase,
    is_strict_noun,
)
from memories.language.chinese.vocabulary import GRAMMAR, canonical, closing, first_wording, opening, prefix
from memories.language.chinese.words import SIMPLIFIED, plain
from memories.language.grammar.patterns import Match, Tokens


def speaker(name: str, *, said: bool = True) -> Subject:
    return Subject(name, name, "speaker", said)


def subject_of(entity: str, context: Context) -> Subject:
    """The subject that a stored entity stands for."""
    owner = context.sentence.turn.name
    if entity == owner:
        return speaker(owner)
    relation, _, name = entity.removeprefix(f"{owner}/").partition(":")
    for table, kind in (("relations", "person"), ("pets", "pet")):
        if word := first_wording(table, relation):
            shown = name if name in _names(entity, context) else ""
            return Subject(entity, _owned(word + shown, context), kind, relation=relation)
    return Subject(entity, entity, "thing")


def person(match: Match, context: Context) -> Subject | None:
    """The subject of a match of the `person` pattern."""
    if match["kin"]:
        return relative(match["kin"], context, indefinite=bool(match["other"]))
    if match["pronoun"]:
        return _referent(plain(match["pronoun"]), context)
    return speaker(context.sentence.turn.name)


def relative(kin: Tokens, context: Context, *, indefinite: bool = False) -> Subject:
    relation = canonical("relation", kin) or canonical("pet", kin)
    owner = context.sentence.turn.name
    entity = f"{owner}/{relation}" if owner else relation
    known = list(dict.fromkeys(fact.entity for fact in context.facts if fact.entity.partition(":")[0] == entity))
    lately = [found.entity for found in context.recent() if found.entity in known]
    if known and not indefinite:
        entity = lately[0] if lately else known[0] if len(known) == 1 else entity
    kind = "person" if canonical("relation", kin) else "pet"
    word = context.text(kin) if len(kin) > 1 or kind == "pet" else first_wording("relations", relation)
    return Subject(entity, _owned(word, context), kind, relation=relation, indefinite=indefinite and bool(known))


def with_name(subject: Subject, name: str, context: Context) -> Subject:
    """The relative who has this name: the one known by it, else one known by no name so far, else a new one."""
    base = subject.entity.partition(":")[0]
    if canonical("sole", subject.relation):
        return replace(subject, entity=base)
    for fact in context.facts:
        if fact.entity.partition(":")[0] == base and name.casefold() in _names(fact.entity, context, folded=True):
            return replace(subject, entity=fact.entity, indefinite=False)
    nameless = any(fact.entity == subject.entity for fact in context.facts) and not _names(subject.entity, context)
    if nameless and not subject.indefinite and ":" not in subject.entity:
        return subject
    return replace(subject, entity=f"{base}:{name.casefold()}", indefinite=False)


def named_person(tokens: Tokens, context: Context) -> tuple[Subject, int] | None:
    """Someone named at the start of the tokens, and how many tokens the name takes."""
    for length in range(min(4, len(tokens) - 1) if context.people else 0, 0, -1):
        if (entity := context.people.get(context.text(tokens[:length]))) is not None:
            return subject_of(entity, context), length
    for length in (3, 2):
        if is_full_name(tokens[:length]) and opening("after_name", tokens, length):
            return Subject(plain(tokens[:length]), context.text(tokens[:length]), "person"), length
    return None


def thing(tokens: Tokens, context: Context, *, change: bool, lenient: bool = False) -> Subject | None:
    """`lenient` is for a phrase that 的 and a known attribute have already shown to be a name."""
    determiner = prefix("determiner", tokens)
    phrase = tokens[determiner.end :] if determiner else tokens
    inner = [at for at, token in enumerate(phrase[:-1]) if token.norm == "的" and at]
    lenient = lenient or (len(inner) == 1 and is_strict_noun(phrase[: inner[0]]) and is_noun(phrase[inner[0] + 1 :]))
    if not phrase or not (is_phrase if lenient else is_name_of_something)(phrase) or is_abstract(phrase):
        return None
    if canonical("figure", phrase) or canonical("any_adverb", tokens) or canonical("dangling", phrase):
        return None
    if is_city(phrase[:2]) and (is_city(phrase) or phrase[2].norm == "的"):
        return None
    if canonical("relation", phrase):
        return relative(phrase, context)
    if canonical("attribute_modifier", phrase) or canonical("at_hand", plain(phrase).removesuffix("用")):
        return speaker(context.sentence.turn.name)
    name = " ".join(context.text(phrase).translate(SIMPLIFIED).split())
    entity = _known_thing(name, context, loosely=change or bool(determiner and determiner["pointed"]))
    if entity is None and not (lenient or is_strict_noun(phrase) or closing("appointment", phrase)):
        return None
    return Subject(entity or name.casefold(), entity if entity and len(entity) > len(name) else name, "thing")


def _known_thing(name: str, context: Context, *, loosely: bool) -> str | None:
    """订单 and 订单服务 are one thing. 数据库 is 测试数据库 only if it is pointed at or changed, and has no rival."""
    wanted = _compact(name)
    things = {fact.entity: text for fact in context.facts if wanted[:1] in (text := _compact(fact.entity))}
    things = {entity: text for entity, text in things.items() if subject_of(entity, context).kind == "thing"}
    for entity in sorted(things, key=lambda entity: things[entity] != wanted):
        short, long = sorted((wanted, things[entity]), key=len)
        if short == long or (long.startswith(short) and long[len(short) :] in GRAMMAR.lexicon["generic_thing"]):
            return entity
    fuller = [entity for entity, text in things.items() if _abbreviates(wanted, text)]
    return fuller[0] if loosely and len(fuller) == 1 else None


def _abbreviates(short: str, long: str) -> bool:
    remaining = iter(long)
    return short in long if short.isascii() else all(character in remaining for character in short)


@batch_cache
def _compact(name: str) -> str:
    return name.casefold().replace(" ", "").replace("的", "").replace("#", "")


def _referent(pronoun: str, context: Context) -> Subject | None:
    kinds = {"它": ("thing", "pet"), "其": ("thing", "pet", "person")}.get(pronoun, ("person", "pet"))
    if context.subject is None:
        return None
    nearby = [context.mentioned, context.subject, *(subject_of(found.entity, context) for found in context.recent())]
    return next((subject for subject in nearby if subject and subject.kind in kinds), None)


def _names(entity: str, context: Context, *, folded: bool = False) -> set[str]:
    names = {fact.value for fact in context.facts if fact.entity == entity and fact.key == "name"}
    return {name.casefold() for name in names} | {entity.partition(":")[2]} if folded else names


def _owned(word: str, context: Context) -> str:
    owner = context.sentence.turn.name
    return f"{owner}的{word}" if owner else word
