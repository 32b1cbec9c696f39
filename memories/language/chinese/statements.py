"""Matches the rules about people: home, work, health, tastes, belongings and habits."""

from dataclasses import replace

from memories.language.chinese.claims import Claim, Context, Parse
from memories.language.chinese.frames import Frame
from memories.language.chinese.mentions import said_before
from memories.language.chinese.tense import hedge, tense
from memories.language.chinese.values import fits, list_items
from memories.language.chinese.vocabulary import (
    GRAMMAR,
    canonical,
    closing,
    entries,
    has,
    matching,
    opening,
    prefix,
    whole,
)
from memories.language.chinese.words import DATE, boundaries, plain
from memories.language.grammar.patterns import Match, Tokens
from memories.language.grammar.rules import Rule

NOT_VALUES = {"not", "old", "lead", "change", "copula", "favorite"}
LISTS = {"likes", "allergy", "consumes", "speaks", "uses", "studies", "pet", "condition", "medication", "family"}


def read_statement(frame: Frame, context: Context, *, group: str = "fact") -> Parse | None:
    if frame.subject.kind == "thing":
        return None
    for rule, match in matching(group, frame.predicate):
        if not _applies(rule, frame, context):
            continue
        claims = _claims(rule, match, frame, context)
        if claims is None:
            continue
        lead = [*frame.lead, *match["lead"]]
        ended = (
            rule.fields.get("lasting")
            or rule.fields.get("change")
            or rule.fields.get("negated")
            or rule.fields.get("announces")
        )
        when = tense(frame, lead, context, change=bool(ended))
        announced = rule.fields.get("announces")
        focus = Claim(frame.subject, announced, change=True) if announced and not when else None
        return Parse(tuple(claims), frame.subject, focus, when)
    return None


def _applies(rule: Rule, frame: Frame, context: Context) -> bool:
    fields = rule.fields
    # With no subject, 吧 makes a suggestion, and a long predicate is rarely about the speaker.
    long = len(frame.predicate) > fields.get("longest", len(frame.predicate)) and not prefix(
        "comparison", frame.predicate
    )
    loose = long or "吧" in plain(frame.clause.tail)
    anchored = fields.get("anchored") and (has("anchor", frame.lead) or opening("frequency", frame.predicate))
    anchored = anchored or (fields.get("opens") and not said_before(frame.clause.body, context)[5:])
    if not frame.subject.said and ((fields.get("explicit") and not anchored) or (loose and not fields.get("request"))):
        return False
    if fields.get("done") and not (
        frame.done or context.period(frame.lead, past=True) or has("ceased", frame.predicate)
    ):
        return False
    if needs := fields.get("needs"):
        return has(needs, frame.lead) if needs in GRAMMAR.lexicon else needs in context.text(frame.clause.body)
    return True


def _claims(rule: Rule, match: Match, frame: Frame, context: Context) -> list[Claim] | None:
    """None if a value fails its check."""
    fields, lead = rule.fields, [*frame.lead, *match["lead"]]
    base = Claim(
        frame.subject,
        fields.get("key", ""),
        fields.get("value", ""),
        frame.clause.evidence,
        negated=bool(fields.get("negated") or match["not"]),
        change=bool(fields.get("change") or match["change"] or has("now", lead) or frame.done or context.correcting),
        additive=has("also", lead) and not has("now", lead),
        hedge=hedge(lead, context) or ("大概" if "吧" in plain(frame.clause.tail) else ""),
        old=context.text(match["old"]),
        words=_own_words(frame, match, context) if fields.get("verbatim") else "",
    )
    values = [(key, match[key]) for key in match.captures if key not in NOT_VALUES]
    claims = [base] if base.key else []
    for position, (key, tokens) in enumerate(values):
        items = list_items(tokens) if key in LISTS else [tokens]
        check = fields.get("check", "") if position == 0 else ""
        good = [item for item in items if fits(key, _bare(key, item), check)]
        if not good or (good[0] is not items[0]):
            return None
        for item in good:
            claim = replace(base, key=key, value=_occasion(key, frame, context) + context.text(_bare(key, item)))
            if len(items) > 1 and claim.words:
                claim = replace(
                    claim, words=claim.words.replace(context.text(tokens), _with_verb(item, items, context))
                )
            claims.append(replace(claim, evidence=item) if len(items) * len(values) > 1 else claim)
    if say := fields.get("say"):
        return [replace(claim, words=say.format(claim.value)) for claim in claims]
    if favorite := match["favorite"]:
        key = f"favorite_{GRAMMAR.lexicon['favorite'].canonical(favorite) or plain(favorite)}"
        return [replace(claim, key=key, label=f"最喜欢的{context.text(favorite)}") for claim in claims]
    return claims


def _occasion(key: str, frame: Frame, context: Context) -> str:
    """早餐 and 周六 are part of a habit, though they are said before its verb."""
    runs = [*entries("situation", frame.lead), *([token] for token in frame.lead if token.norm == DATE)]
    return "".join(map(context.text, runs)) if key == "habit" and has("habitual", frame.lead) else ""


def _bare(key: str, item: Tokens) -> Tokens:
    """吃辣的 is 辣, and 一只猫 is 猫."""
    if key not in LISTS or key == "family" or (key == "pet" and whole("several_pets", item)):
        return item
    verb = prefix("item_prefix", item)
    start = (
        verb.end
        if verb and verb.end < len(item) and (item[verb.end - 1].norm in "吃喝" or _is_counted(item, verb.end))
        else 0
    )
    end = len(item) - len(closing("item_ending", item))
    return item[start:end] if end > start else item


def _is_counted(item: Tokens, end: int) -> bool:
    """只猫 starts with a measure word; 头孢 does not."""
    return end in boundaries(item) or bool(canonical("pet", item[end:]) or canonical("possession", item[end:]))


def _with_verb(item: Tokens, items: list[Tokens], context: Context) -> str:
    """In 吃苹果和香蕉, the verb belongs to each item."""
    verb = items[0][0].text if items[0] and items[0][0].norm in "吃喝" and item[0].norm not in "吃喝" else ""
    nouns_only = not has("activity", item)
    return (verb if nouns_only else "") + context.text(item)


def _own_words(frame: Frame, match: Match, context: Context) -> str:
    """The predicate as said, with the adverbs that matter and with no word of what it replaced."""
    predicate = [token for token in frame.predicate if not (match["old"] and token.start <= match["old"][-1].start)]
    if comparison := prefix("comparison", predicate):
        predicate = predicate[comparison.end :]
    kept = [entry for name in ("hedge", "only") for entry in entries(name, frame.lead)[:1]]
    kept = [entry for entry in kept if not opening("now", frame.lead, frame.lead.index(entry[0]))]
    kept += [[token] for token in frame.lead if token.norm == DATE and token.text != "今年"]
    kept = [frame.lead] if "habit" in match.captures and frame.lead else sorted(kept, key=lambda run: run[0].start)
    lead = "".join(
        context.dated_text([token], past=True) if frame.done else token.text for run in kept for token in run
    )
    words = context.text(predicate).removesuffix("的" if has("degree", predicate[:1]) else "")
    if not (has("completed", frame.clause.tail) or has("already", frame.lead)):
        return lead + words
    if plain(match["not"]) == "不" and len(match["not"]) == 1:
        return lead + words.replace("不", "不再", 1)
    return lead + words + ("了" if has("completed", frame.clause.tail) or "了" not in words else "")
