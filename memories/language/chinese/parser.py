"""Tries each kind of rule on one clause, most specific first."""

from dataclasses import replace

from memories.language.chinese.attributes import read_attribute, read_thing
from memories.language.chinese.claims import Claim, Context, Parse
from memories.language.chinese.followups import read_followup, read_retraction
from memories.language.chinese.frames import Clause, Frame, frames
from memories.language.chinese.particulars import read_particular
from memories.language.chinese.plans import read_plan
from memories.language.chinese.statements import read_statement
from memories.language.chinese.subjects import relative, speaker, with_name
from memories.language.chinese.tense import is_past
from memories.language.chinese.updates import read_status, read_update
from memories.language.chinese.values import fits, is_full_name, is_name, list_items
from memories.language.chinese.vocabulary import GRAMMAR, has, matching, whole
from memories.language.chinese.words import plain


def parse(clause: Clause, context: Context) -> Parse | None:
    if not clause.body:
        return None
    return (
        read_update(clause, context, last_resort=False)
        or _by_rule(clause, context)
        or read_update(clause, context, last_resort=True)
        or read_status(clause, context)
        or _by_open_class(clause, context)
    )


def _by_open_class(clause: Clause, context: Context) -> Parse | None:
    for frame in frames(clause, context) if "吧" not in plain(clause.tail) else ():
        if found := read_particular(frame, context, group="particular") or read_statement(frame, context, group="open"):
            return found
    return None


def _by_rule(clause: Clause, context: Context) -> Parse | None:
    readings = list(frames(clause, context))
    for frame in readings:
        found = (
            read_retraction(frame, context)
            or _kin_name(frame, context)
            or read_attribute(frame, context, known=True)
            or read_particular(frame, context, group="routine")
            or read_statement(frame, context)
        )
        if found and found.dropped == "future":
            return _first_plan(readings, context) or found
        if found:
            return _with_naming(found, frame, context)
    found = _introduction(clause, context) or _replacement(clause, context) or _topic_first(clause, context)
    found = found or read_thing(clause, context)
    for frame in readings:
        found = found or read_followup(frame, context) or read_attribute(frame, context, known=False)
    return found or _first_plan(readings, context)


def _first_plan(readings: list[Frame], context: Context) -> Parse | None:
    return read_plan(readings[0], context) if readings else None


def _with_naming(found: Parse, frame: Frame, context: Context) -> Parse:
    """我同事小林住在北京 also says what the colleague is called."""
    name = context.text(frame.naming)
    if not name or any(fact.entity == frame.subject.entity and fact.key == "name" for fact in context.facts):
        return found
    rest = [
        replace(claim, evidence=[t for t in claim.evidence if t.start > frame.naming[-1].start])
        for claim in found.claims
    ]
    return replace(found, claims=(Claim(frame.subject, "name", name, frame.naming), *rest))


def _kin_name(frame: Frame, context: Context) -> Parse | None:
    """我的上司是王思琪, 我老板换成李四了."""
    match = whole("kin_name", frame.predicate) if frame.subject.relation and frame.stated else None
    if not match or not (
        is_full_name(match["name"])
        or (whole("familiar_name", match["name"]) and is_name(match["name"]))
        or (
            match["change"]
            and match["change"][0].norm in "换改变"
            and is_name(match["name"])
            and not fits("occupation", match["name"])
        )
        or (match["name"][0].kind == "word" and match["name"][0].text.istitle())
    ):
        return None
    change = bool(match["change"]) or has("novelty", [*frame.lead, *frame.clause.body[:3]])
    claim = Claim(frame.subject, "name", context.text(match["name"]), frame.clause.evidence, change=change)
    past = is_past(frame.lead, inherited=False)
    return Parse((claim,), frame.subject, dropped="past" if past else "")


def _introduction(clause: Clause, context: Context) -> Parse | None:
    """张伟是我的表弟."""
    match = whole("introduction", clause.body)
    if not match or not is_name(match["name"]) or has("pronoun", match["name"]):
        return None
    name = context.text(match["name"])
    subject = with_name(relative(match["kin"], context), name, context)
    return Parse((Claim(subject, "name", name, clause.evidence),), subject)


def _replacement(clause: Clause, context: Context) -> Parse | None:
    """After 换导师了, a name is the new one's."""
    match = whole("replacement", clause.body)
    if not match or not has("completed", clause.evidence):
        return None
    subject = relative(match["kin"], context)
    return Parse(subject=subject, focus=Claim(subject, "name", change=True))


def _topic_first(clause: Clause, context: Context) -> Parse | None:
    """Reads 香菜我不吃 as 我不吃香菜."""
    for _, match in matching("topic", clause.body):
        if not all(fits("allergy", item) for item in list_items(match["topic"])):
            continue
        subject = speaker(context.sentence.turn.name)
        said = plain(match["verb"])
        key = next((key for verb, key in GRAMMAR.tables["topic_verbs"].items() if verb in said), "consumes")
        negated = has("denial", match["verb"])
        if not (negated or (match["subject"] and key == "likes")):
            continue
        items = list_items(match["topic"])
        verb = context.text(match["verb"]).lstrip("都也还就")
        verb = (
            verb.replace("不", "不再", 1)
            if has("completed", clause.tail) and "不再" not in verb and "不了" not in verb
            else verb
        )
        claims = [
            Claim(
                subject,
                key,
                context.text(item),
                item if items[1:] else clause.evidence,
                negated,
                words=verb + context.text(item),
            )
            for item in items
        ]
        return Parse(tuple(claims), subject, dropped="past" if is_past(match["verb"], inherited=False) else "")
    return None
