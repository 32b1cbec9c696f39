"""Fits a claim to what is already known, so that an update lands on the slot that it updates and on no other."""

from dataclasses import replace

from memories.language.chinese.claims import Claim, Context, Fact
from memories.language.chinese.habits import supplanted
from memories.language.chinese.subjects import with_name
from memories.language.chinese.updates import RESCHEDULED, SCHEDULED
from memories.language.chinese.values import is_city, is_full_name, product_kinds
from memories.language.chinese.vocabulary import canonical, closing, entries, has, opening
from memories.language.chinese.words import SIMPLIFIED
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.tokens import tokenize
from memories.language.keys import KEYS, Key

ENDED_THINGS = ("gone", "stopped", "departure")


def settle(claim: Claim, context: Context) -> list[Claim]:
    claim = _on_the_right_person(claim, context)
    held = [fact for fact in context.facts if fact.entity == claim.subject.entity]
    value = _tokens(claim.value)
    if claim.key == "home":
        return _home(claim, value, held)
    if (
        claim.key == "employer"
        and value
        and is_city(value)
        and (len(value) > 2 or canonical("city", value) or not claim.change)
    ):
        return [replace(claim, key="work_location", label="")]
    if claim.key == "diet" and opening("dietary_rule", value):
        claim = replace(claim, key="dietary_rule")
    if (
        claim.key == "employer"
        and closing("school", value)
        and _only_studies(held)
        and not has("working", claim.evidence)
    ):
        return [replace(claim, key="school")]
    if claim.key == "employer" and _only_names_the_kind(claim, held):
        return []
    if claim.key == "major" and canonical("education", value):
        return []  # 读的是本科 names no subject.
    if claim.key == "departure":
        return _departure(claim, context)
    if claim.key in SCHEDULED and claim.negated and claim.words.endswith(RESCHEDULED):
        return [claim]
    if claim.key in ENDED_THINGS or (claim.negated and canonical("pursuit", claim.key)):
        return _ending(claim, held)
    if claim.key == "likes" and claim.change and claim.words.startswith("最") and not claim.negated:
        claim = _as_favorite(claim, value, held)
    if claim.key in ("uses", "likes") and not claim.additive and claim.subject.kind != "thing":
        claim = _in_its_category(claim, value, held)
    return [claim, *_displaced(claim, held)]


def _on_the_right_person(claim: Claim, context: Context) -> Claim:
    subject = claim.subject
    if not subject.relation:
        return claim
    if claim.key == "name" and not claim.negated:
        renamed = claim.change and not subject.indefinite and not claim.additive
        return claim if renamed else replace(claim, subject=with_name(subject, claim.value, context))
    rival = any(
        f.entity == subject.entity and f.key == claim.key and not f.multi and f.value != claim.value
        for f in context.facts
    )
    stranger = rival and canonical("crowd", subject.relation) and not claim.change and ":" not in subject.entity
    if (subject.indefinite or stranger) and not canonical("sole", subject.relation):
        # With no name to tell this one from the others, what is said of them does.
        entity = f"{subject.entity.partition(':')[0]}:{claim.value.casefold()}"
        return replace(claim, subject=replace(subject, entity=entity, indefinite=False))
    return claim


def _home(claim: Claim, value: Tokens, held: list[Fact]) -> list[Claim]:
    """A city and a street can both be home. A move to another city leaves the street behind."""
    current = {fact.key: fact.value for fact in held if not fact.negated}
    home, address = current.get("home", ""), current.get("address", "")
    if claim.negated:
        keys = [key for key in ("home", "address") if _overlap(current.get(key, ""), claim.value)]
        return (
            [replace(claim, key=key, words=f"不再住在{claim.value}") for key in keys[:1]]
            if home or address
            else [claim]
        )
    local = closing("locality", value) and (opening("locality", value) or not is_city(value[:2]))
    replaces_a_district = claim.change and not address and closing("locality", _tokens(home))
    if local and not replaces_a_district:
        return [replace(claim, key="address", words=f"{claim.hedge}住在{claim.value}")]
    moved = claim.change and (closing("locality", value) or not (_overlap(home, claim.value) or claim.value in address))
    if address and moved:
        return [claim, replace(claim, key="address", value="", negated=True, words="已不住在原来的地址")]
    return [claim]


def _ending(claim: Claim, held: list[Fact]) -> list[Claim]:
    """A denial goes to whichever slots hold the thing denied. A dislike ends only a liking."""
    keys = ("likes", "preferred_seat", "preferred_mode") if claim.key == "likes" else ()
    ended = {
        (fact.key, fact.value): fact
        for fact in held
        if not fact.negated
        and (canonical("pursuit", fact.key) or _is_a_thing_in_use(fact, claim))
        and (not keys or fact.key in keys)
        and (_overlap(fact.value, claim.value) or _is_kind_of(fact, claim.value))
    }
    if ended:
        return [replace(claim, key=key, value=value, negated=True) for key, value in ended]
    if claim.key == "gone":
        owned = closing("possession", _tokens(claim.value)) or has("product", _tokens(claim.value))
        return [replace(claim, key="owns")] if owned else []
    if claim.key == "stopped":
        return [replace(claim, key="habit")] if canonical("pastime", claim.value) else []
    return [claim]


def _is_a_thing_in_use(fact: Fact, claim: Claim) -> bool:
    return fact.key.endswith(("用的", "的地方")) or (claim.key in ("gone", "uses") and not fact.key.isascii())


def _departure(claim: Claim, context: Context) -> list[Claim]:
    """A pet that has died or gone is no longer kept."""
    owner = context.sentence.turn.name
    kept = [
        fact
        for fact in context.facts
        if fact.entity == owner
        and fact.key == "pet"
        and canonical("pet", closing("pet", _tokens(fact.value))) == claim.subject.relation
    ]
    if claim.subject.kind != "pet" or not kept:
        return (
            [replace(claim, key="event", value=claim.words, negated=False)]
            if claim.subject.relation and "死" not in claim.words[-2:]
            else []
        )
    subject = replace(claim.subject, entity=owner, label=owner, kind="speaker", relation="")
    return [replace(claim, subject=subject, key="pet", value=kept[0].value, words="")]


def _in_its_category(claim: Claim, value: Tokens, held: list[Fact]) -> Claim:
    """One phone replaces another, and so does a seat; one language or hobby does not."""
    options = [canonical("option", entry) for entry in entries("option", value)]
    categories = product_kinds(value) if claim.key == "uses" else options
    replaced = [
        fact.key for fact in held if claim.old and _overlap(fact.value, claim.old) and canonical("pursuit", fact.key)
    ]
    if closing("accessory", value):
        return claim
    return replace(claim, key=next(iter(replaced or categories[::-1]), claim.key))


def _only_names_the_kind(claim: Claim, held: list[Fact]) -> bool:
    """在医院上班 is no news of one who works at 协和医院, and must not take its place."""
    if claim.change or claim.negated or not canonical("organisation", claim.value):
        return False
    return any(f.key == "employer" and not f.negated and f.value[1:].endswith(claim.value) for f in held)


def _only_studies(held: list[Fact]) -> bool:
    keys = {fact.key for fact in held}
    return bool(keys & {"school", "grade"}) and not keys & {"employer", "occupation"}


def _as_favorite(claim: Claim, value: Tokens, held: list[Fact]) -> Claim:
    """现在最喜欢陈奕迅了 replaces the one favourite of that sort: a person, a colour."""
    alike = [
        fact
        for fact in held
        if fact.key.startswith("favorite_")
        and (fact.value[-1:] == claim.value[-1:] or (is_full_name(value) and is_full_name(_tokens(fact.value))))
    ]
    return replace(claim, key=alike[0].key, words="") if len(alike) == 1 else claim


def _displaced(claim: Claim, held: list[Fact]) -> list[Claim]:
    """What a new value ends in slots that it does not overwrite."""
    ended, former = [], supplanted(claim, held)
    for fact in held:
        multi = fact.multi and KEYS.get(fact.key, Key()).multi
        if multi and claim.old and not fact.negated and fact.key == claim.key and _overlap(fact.value, claim.old):
            ended.append(replace(claim, value=fact.value, negated=True, words="", label=""))
        elif fact.key == "family" and claim.value == "分手" and fact.value.endswith(("男朋友", "女朋友", "对象")):
            ended.append(replace(claim, key="family", value=fact.value, negated=True))
        elif fact in former:
            ended.append(replace(claim, key=fact.key, value=fact.value, negated=True, words="习惯已改变"))
        elif (
            fact.key == "diet"
            and claim.key in ("consumes", "likes")
            and claim.change
            and not fact.negated
            and "肉" in claim.value
            and "素" in fact.value
        ):
            ended.append(replace(claim, key="diet", value="", negated=True, words="不再吃素"))
        elif (
            {fact.key, claim.key} == {"consumes", "likes"}
            and fact.negated
            and claim.change
            and fact.value == claim.value
        ):
            ended.append(replace(claim, key=fact.key))
    return ended[:2]


def _is_kind_of(fact: Fact, word: str) -> bool:
    """车卖了 ends the 特斯拉."""
    kinds = product_kinds(_tokens(fact.value))
    return word == fact.key or canonical("attribute", word) in {fact.key, *kinds} - {""}


def _overlap(one: str, other: str) -> bool:
    short, long = sorted((one.translate(SIMPLIFIED).casefold(), other.translate(SIMPLIFIED).casefold()), key=len)
    if len(short) > 1 or short == long:
        return bool(short) and short in long
    # One character is part of too many words (茶, 奶茶), so it must follow its verb or its colour.
    return bool(short) and long.endswith(short) and long[-2] in "吃喝抽吸的橘黑白只辆"


def _tokens(value: str) -> Tokens:
    return tokenize(value.translate(SIMPLIFIED))
