"""Attributes that no lexicon lists: the speaker's own word for the thing becomes the key."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from memories.language.chinese.claims import Claim, Context, Parse, Subject
from memories.language.chinese.frames import Frame
from memories.language.chinese.shapes import shape
from memories.language.chinese.tense import hedge, tense
from memories.language.chinese.values import (
    is_abstract,
    is_concrete,
    is_literal,
    is_name_of_something,
    is_noun,
    is_place,
    is_proper,
    is_time,
    product_kinds,
)
from memories.language.chinese.vocabulary import canonical, closing, has, matching, opening, prefix, whole
from memories.language.chinese.words import DATE, boundaries, plain, words
from memories.language.grammar.patterns import Match, Tokens


def read_particular(frame: Frame, context: Context, *, group: str) -> Parse | None:
    for rule, match in matching(group, frame.predicate):
        if not (_is_well_formed(rule.fields, match) and _is_vouched_for(rule.fields, match, frame, context)):
            continue
        lead = [*frame.lead, *match["lead"]]
        change = bool(match["change"] or context.correcting or (has("now", lead) and frame.done))
        claim = _claim(rule.fields, match, frame, context)
        claim = replace(claim, change=change, hedge=hedge(lead, context))
        if rule.fields.get("shared") and not change and (has("also", lead) or _is_taken(claim, context)):
            # One may use two things for one job, so only a stated change replaces the first.
            claim = replace(claim, key="uses")
        return Parse((claim,), frame.subject, dropped=tense(frame, lead, context, change=bool(match["change"])))
    return None


def _claim(fields: Mapping[str, Any], match: Match, frame: Frame, context: Context) -> Claim:
    topic, value = context.text(match["topic"]), context.text(match["value"])
    if any(token.norm == DATE for token in match["value"]):
        value = context.dated_text(match["value"], past=False)
    key = fields.get("slot", "{topic}").format(topic=plain(match["topic"]), verb=plain(match["verb"]))
    said = fields["say"].format(topic=topic, value=value, verb=context.text(match["verb"]))
    if fields.get("shared") and canonical("group", match["topic"]):
        return Claim(Subject(topic, topic, "thing"), "uses", value, frame.clause.evidence, words=f"用{value}")
    joiner = "的" if frame.subject.label and said.startswith(topic) else ""
    return Claim(frame.subject, canonical("attribute", key) or key, value, frame.clause.evidence, words=joiner + said)


def _is_taken(claim: Claim, context: Context) -> bool:
    return any(
        (fact.entity, fact.key) == (claim.subject.entity, claim.key) and not fact.negated and fact.value != claim.value
        for fact in context.facts
    )


def _is_vouched_for(fields: Mapping[str, Any], match: Match, frame: Frame, context: Context) -> bool:
    """Small talk is full of "X是Y", so with no owner something else must show that a lasting fact is meant."""
    if "吧" in plain(frame.clause.tail) or has("for_now", frame.lead) or has("one_off", frame.predicate[:1]):
        return False
    habitual = has("habitual", frame.lead)
    if fields.get("habitual"):
        return (habitual and frame.subject.said) or _is_taken(_claim(fields, match, frame, context), context)
    if frame.stated or _is_taken(_claim(fields, match, frame, context), context):
        return True
    if frame.subject.kind in ("person", "pet") or canonical("city", match["topic"][:2]):
        return False
    named = _is_an_attribute(match["topic"])
    exact = is_literal(match["value"]) and fields.get("ownerless") and not is_literal(match["topic"][-1:])
    return bool(named or exact or (fields.get("shared") and (habitual or frame.subject.said)))


def _is_well_formed(fields: Mapping[str, Any], match: Match) -> bool:
    topic, value = match["topic"], match["value"]
    edges = boundaries(match.tokens)
    end = match.captures["topic"][1]
    whole_words = end in edges or plain(match.tokens[end : end + 1]) == "是"
    marked = match["mine"] and is_noun(topic) and len(topic) > 1 and not any(t.norm in "的个" for t in topic)
    if len(topic) == 1 and topic[0].kind == "han" and not canonical("group", topic):
        return False
    if not (is_name_of_something(topic) if fields.get("any_topic") else whole_words and (marked or _is_topic(topic))):
        return False
    # 我订的酒店 and 发票抬头 call for a name, and a name can be made of any words.
    naming = fields["takes"] == "thing" and (match["verb"] or _is_an_attribute(topic))
    return (fields["takes"] == "quality" or is_concrete(value)) and VALUES["name" if naming else fields["takes"]](value)


def _is_an_attribute(topic: Tokens) -> bool:
    ending = closing("attribute_ending", topic)
    return bool(closing("belonging", topic) or (ending[1:] and len(topic) > len(ending)))


def _is_topic(tokens: Tokens) -> bool:
    if _is_an_attribute(tokens) or canonical("group", tokens):
        return (
            is_concrete(tokens)
            and "的" not in plain(tokens)
            and (bool(closing("belonging", tokens)) or not is_abstract(tokens))
        )
    if len(plain(tokens)) < 2 or not is_noun(tokens) or "的" in plain(tokens) or prefix("modifier", tokens):
        return False
    if canonical("relation", tokens) or canonical("vague", tokens) or canonical("figure", tokens):
        return False
    found = words(tokens)
    return not any(word.tag in ("p", "m", "r", "t", "d", "c", "a") for word in found) and (
        found[0].tag != "v" or (len(found[0].text) > 1 and (bool(found[1:]) or _is_an_attribute(tokens)))
    )


def _is_thing(value: Tokens) -> bool:
    if canonical("pronoun", value) or opening("degree", value[: len(words(value)[0].text)]) or is_abstract(value):
        return False
    return (
        _is_brand(value)
        or is_proper(value)
        or (len(value) > 1 and is_noun(value) and words(value)[-1].tag[0] in "njbm")
    )


def _is_a_name(value: Tokens) -> bool:
    described = words(value)[-1].tag == "a" and len(words(value)) == 1 and not is_literal(value)
    named = has("company", value) or (is_noun(value) and len(plain(value)) > 1 and not described)
    return is_literal(value) or (named and not canonical("not_an_employer", value))


def _is_brand(value: Tokens) -> bool:
    """A name, as against a kind of thing (手机) or a way of working (递归)."""
    generic = canonical("possession", value) and not is_literal(value)
    if is_abstract(value) or generic or not is_noun(value) or prefix("some", value):
        return False
    coined = len(words(value)) > 1 and all(len(word.text) == 1 for word in words(value))
    coined = coined or words(value)[0].tag in ("o", "x", "z")
    named = is_proper(value) or has("company", value) or product_kinds(value) or coined
    return bool(named) and value[0].kind != "number" and value[0].norm != DATE


def _is_spot(value: Tokens) -> bool:
    ending = closing("venue", value) or closing("spot_ending", value)
    return bool(
        is_literal(value)
        or plain(value) == "老家"
        or is_place(value)
        or is_time(value)
        or (ending and len(value) > len(ending) + 1)
    )


def _is_amount(value: Tokens) -> bool:
    kind = shape("".join(token.text for token in value))
    return (kind in ("number", "time", "long number") and not closing("abstract", value)[1:]) or value[0].norm == DATE


VALUES: dict[str, Callable[[Tokens], bool]] = {
    "thing": _is_thing,
    "brand": _is_brand,
    "spot": _is_spot,
    "amount": _is_amount,
    "quality": lambda value: bool(whole("quality", value)),
    "name": _is_a_name,
    "venue": lambda value: len(plain(value)) > 1 and is_noun(value),
}
