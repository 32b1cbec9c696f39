"""Things that happened on a date, and things that are meant to."""

from memories.language.chinese.claims import Claim, Context, Parse
from memories.language.chinese.frames import Frame
from memories.language.chinese.tense import hedge, is_intended, is_past
from memories.language.chinese.values import is_city
from memories.language.chinese.vocabulary import GRAMMAR, canonical, has, opening, prefix
from memories.language.chinese.words import DATE, plain, words
from memories.language.grammar.patterns import Tokens

MAX_TOKENS = 30


def read_plan(frame: Frame, context: Context) -> Parse | None:
    action, lead = frame.predicate, frame.lead
    if frame.subject.kind == "thing" or not _is_action(action) or is_past(lead, inherited=False):
        return None
    intends = is_intended(lead)
    happened = frame.done and not intends
    timed = [*lead, *action]
    period = context.period(timed, past=happened)
    if (period and period.last < context.today) or (period and happened and period.first <= context.today):
        key = "event" if _is_milestone(action) else ""
    elif period:
        key = "upcoming" if _is_undertaking(action) and (frame.subject.said or intends or _is_notable(action)) else ""
    else:
        resolved = has("resolve", lead) and frame.subject.said and _is_undertaking(action) and len(action) > 1
        key = "upcoming" if resolved and "的" not in plain(action[:3]) else ""
    if not key:
        return None
    when = "".join(context.dated_text([token], past=happened) for token in lead if token.norm == DATE)
    clock = next(
        (context.text(m.tokens[m.start : m.end]) for m in [GRAMMAR.pattern("time_of_day").search(lead)] if m), ""
    )
    gap = " " if when[-1:].isdigit() and clock[:1].isdigit() else ""
    what = context.dated_text(action, past=happened)
    verb = "计划" if key == "upcoming" and not opening("appointment_verb", action) else ""
    ending = "了" if key == "event" and has("completed", frame.clause.tail) and "了" not in what else ""
    said = f"{when}{gap}{clock}{hedge(lead, context)}{verb}{what}{ending}"
    value = f"{what}（{period.label}）" if period and key == "event" else what
    claim = Claim(
        frame.subject, key, value, frame.clause.evidence, hedge=hedge(lead, context), words=said, period=period
    )
    return Parse((claim,), frame.subject)


def _is_action(tokens: Tokens) -> bool:
    if not 0 < len(tokens) <= MAX_TOKENS or canonical("errand", tokens) or opening("not", tokens):
        return False
    if any(token.norm in "你您这那他她" or token.kind == "redacted" for token in tokens if token.norm):
        return False
    first = words(tokens)[0]
    return bool(first.tag[0] in "vp" or prefix("action_start", tokens)) and first.text not in ("是", "想", "说", "觉得")


def _is_undertaking(action: Tokens) -> bool:
    going = prefix("going", action)
    return has("undertaking", action) and not (going and canonical("errand", action[going.end :]))


def _is_notable(action: Tokens) -> bool:
    going = prefix("going", action)
    return has("milestone", action) or has("appointment", action[1:]) or bool(going and is_city(action[going.end :]))


def _is_milestone(action: Tokens) -> bool:
    going = prefix("going", action)
    return has("milestone", action) or bool(going and any(word.tag == "ns" for word in words(action[going.end :])))
