"""Matches "the X of Y is Z", for people and for things."""

from dataclasses import replace

from memories.language.chinese.claims import Claim, Context, Parse, Subject
from memories.language.chinese.frames import Clause, Frame
from memories.language.chinese.shapes import could_replace, shape
from memories.language.chinese.subjects import speaker, subject_of, thing
from memories.language.chinese.tense import hedge, tense
from memories.language.chinese.values import (
    PERSONS,
    fits,
    is_abstract,
    is_concrete,
    is_full_name,
    is_literal,
    is_noun,
    is_number,
    is_place,
    is_proper,
    is_strict_noun,
    is_time,
    list_items,
)
from memories.language.chinese.vocabulary import GRAMMAR, canonical, closing, has, matching, opening, prefix, whole
from memories.language.chinese.words import plain
from memories.language.grammar.patterns import Match, Tokens
from memories.language.grammar.rules import Rule

NAMED_CAPTURES = ("status", "owner", "deadline", "location", "port", "scale")


def read_attribute(frame: Frame, context: Context, *, known: bool) -> Parse | None:
    """An attribute of the frame's subject: one in the lexicon if `known`, else any other."""
    for rule, match in matching("attribute" if known else "open_attribute", frame.predicate):
        key = _key(match)
        if not (known or frame.stated) and canonical("attribute", match["attribute"]):
            continue
        subject = frame.subject if frame.stated or not known else _holder(key, frame.subject, context)
        if subject and (parse := _parse(rule, match, replace(frame, subject=subject), key, context)):
            return parse
    return None


def read_thing(clause: Clause, context: Context) -> Parse | None:
    if not (has("attribute", clause.body) or is_literal(clause.body) or has("thing_cue", clause.body)):
        return None
    for start in _starts(clause.body):
        for rule, match in matching("thing", clause.body[start:]):
            joined = any(token.norm == "的" for token in match.tokens[match.captures["thing"][1] :][:1])
            marked = joined or (is_literal(match["value"]) and len(match["thing"]) > 1 and is_noun(match["thing"]))
            lenient = marked and bool(canonical("attribute", match["attribute"]))
            change = bool(match["change"] or match["status"] or has("now", match["lead"]) or context.correcting)
            subject = thing(match["thing"], context, change=change, lenient=lenient or bool(match["status"]))
            key = subject and (_key(match) or _implied_key(match, subject, context))
            if subject and key:
                frame = Frame(clause, subject, clause.body[:start], clause.body[start:], stated=True)
                if parse := _parse(rule, match, frame, key, context):
                    return parse
    return None


def _starts(body: Tokens) -> list[int]:
    """After the clause's opening adverbs, if it has any."""
    adverbs = prefix("opening_adverbs", body)
    return [adverbs.end, 0] if adverbs else [0]


def _key(match: Match) -> str:
    if attribute := match["attribute"]:
        return canonical("attribute", attribute) or plain(attribute)
    return next((name for name in NAMED_CAPTURES if match[name]), "")


def _holder(key: str, carried: Subject, context: Context) -> Subject | None:
    """Whose attribute is meant when the clause does not say."""
    personal = bool(canonical("personal", key))
    if carried.said and (carried.kind != "speaker" or personal) and not (carried.kind == "thing" and key == "name"):
        return carried
    if personal and key not in ("database", "budget", "address"):
        return speaker(context.sentence.turn.name)
    holders = [fact.entity for fact in context.recent() if fact.key == key]
    holders = holders[:1] or list({fact.entity for fact in context.facts if fact.key == key})
    if holders:
        return subject_of(holders[0], context) if len(holders) == 1 else None
    things = [s for found in context.recent()[:1] if (s := subject_of(found.entity, context)).kind == "thing"]
    return things[0] if things and not personal else carried if canonical("unowned", key) or personal else None


def _implied_key(match: Match, subject: Subject, context: Context) -> str:
    """会议改到周五 names no attribute: take the one whose value was the old one, or looks like the new one."""
    value, old = match["value"], context.text(match["old"])
    held = [fact for fact in context.facts if fact.entity == subject.entity and not fact.multi]
    alike = [fact for fact in held if could_replace(fact.value, context.text(value))]
    if is_time(value):
        alike = [fact for fact in held if GRAMMAR.tables["checks"].get(fact.key) == "time"]
    if (match["change"] or context.correcting or has("now", match["lead"])) and (
        keys := [fact.key for fact in held if old and old in fact.value] or [fact.key for fact in alike]
    ):
        return keys[0]
    if closing("appointment", match["thing"]) and is_time(value):
        return "date"
    if closing("appointment", match["thing"]) and (is_place(value) or closing("venue", value)):
        return "location"
    if (
        closing("hosted", match["thing"])
        and value[0].kind != "number"
        and (is_place(value) or closing("hosting", value))
    ):
        return "location"
    if len(value) == 1 and value[0].kind == "word" and value[0].text.count(".") > 1 and not match["change"]:
        return "host"
    products = [canonical("product", value[:1])] if len(value) == 1 else []
    return "database" if "database" in products else ""


def _parse(rule: Rule, match: Match, frame: Frame, key: str, context: Context) -> Parse | None:
    lead = [*frame.lead, *match["lead"]]
    change = bool(match["change"] or context.correcting)
    label = context.text(match["attribute"])
    base = Claim(frame.subject, key, evidence=frame.clause.evidence, label=label, old=context.text(match["old"]))
    if rule.fields.get("announces"):
        return Parse(subject=frame.subject, focus=replace(base, change=True))
    value = match["value"] or match[key]
    value = value[:-1] if len(value) > 2 and value[-1].norm == "的" else value
    key = _by_value(key, value, frame.subject)
    if key == "employer" and plain(match["attribute"]) in ("公司", "单位") and _locates(match):
        key = "work_location"
    if not _accepts(rule, match, frame, key, value):
        return None
    text = context.text(value)
    if GRAMMAR.tables["checks"].get(key) == "time" and key != "birthday" and not has("frequency", value):
        text = context.dated_text(value, past=False)
    base = replace(base, key=key, value=text, negated=bool(match["not"]), hedge=hedge(lead, context))
    base = replace(base, change=change or has("now", lead), label=label if key == _key(match) else "")
    items = list_items(value) if key in ("likes", "allergy", "speaks") else [value]
    claims = [replace(base, value=context.text(item), evidence=item) for item in items if item] if items[1:] else [base]
    when = tense(frame, lead, context, change=change or bool(match["status"]))
    return Parse(tuple(claims), frame.subject, dropped="" if when == "passing" and key == "status" else when)


def _by_value(key: str, value: Tokens, subject: Subject) -> str:
    """手机 is a number or a model, and a firm's address is where it is."""
    if key == "phone_model" and shape(plain(value)) == "long number":
        return "phone"
    if key == "phone" and shape(plain(value)) == "email":
        return "email"
    if key == "occupation" and not fits(key, value) and (fits(key, value, "company") or fits(key, value, "city")):
        return "employer"
    if key == "goal" and subject.kind == "thing":
        return "目标"
    return "location" if subject.kind == "thing" and key == "home" else key


def _locates(match: Match) -> bool:
    """公司在张江 says where the firm is, not which it is."""
    return plain(match["copula"]) == "在" or "搬" in plain(match["change"])


def _is_a_measure(attribute: Tokens) -> bool:
    """还款日, 生活费 and 保留时间 end as attributes do, whatever their first words are."""
    if len(attribute) < 3 or not closing("attribute_ending", attribute) or is_abstract(attribute):
        return False
    return all(t.kind in ("han", "word") and t.norm not in {*PERSONS, *"的是不没了有在就也很"} for t in attribute)


def _is_a_spot(value: Tokens) -> bool:
    return is_literal(value) or bool(closing("venue", value)) or is_place(value) or is_time(value)


def _accepts(rule: Rule, match: Match, frame: Frame, key: str, value: Tokens) -> bool:
    check, copula = GRAMMAR.tables["checks"].get(key, ""), plain(match["copula"])
    if (
        copula == "在"
        and check not in ("place", "address", "time", "employer", "school", "number")
        and not _is_a_spot(value)
    ) or (copula == "有" and check not in ("number", "phrase")):
        return False
    if key == "employer" and "用" in plain([*match["change"], *match["copula"]]):
        return False
    if match["status"]:
        return (
            has("tracked_thing", match["thing"])
            or is_literal(match["thing"])
            or bool(closing("appointment", match["thing"]))
        )
    attribute = match["attribute"]
    if not attribute or canonical("attribute", attribute):
        loose = key == "occupation" or (key == "name" and frame.subject.kind == "thing")
        items = list_items(value) if key in ("likes", "allergy", "speaks") else [value]
        return fits(key, items[0], "noun" if loose and copula not in ("在", "") else "")
    if _is_a_measure(attribute) and (shape("".join(token.text for token in value)) != "word" or is_full_name(value)):
        return is_concrete(value)
    if not frame.stated:
        return False
    if rule.fields.get("unmarked") and (closing("appointment", attribute) or opening("self", attribute)):
        return False
    nominal = is_strict_noun(attribute) or (
        not rule.fields.get("unmarked") and is_noun(attribute) and len(attribute) > 1
    )
    if not nominal or canonical("relation", attribute) or whole("count", attribute):
        return False
    mine = frame.subject.kind != "thing" and not rule.fields.get("unmarked")
    return (
        is_proper(value)
        or is_number(value)
        or is_time(value)
        or is_full_name(value)
        or ((mine or bool(match["change"])) and is_concrete(value) and is_strict_noun(value))
    )
