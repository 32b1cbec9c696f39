"""Clauses that lean on what was said before: corrections, new values and short answers."""

from dataclasses import replace

from memories.language.chinese.claims import Claim, Context, Fact, Parse
from memories.language.chinese.frames import Frame, trim
from memories.language.chinese.mentions import said_before, touched_by
from memories.language.chinese.shapes import could_replace
from memories.language.chinese.subjects import relative, speaker, subject_of, thing
from memories.language.chinese.tense import tense
from memories.language.chinese.values import fits, is_proper, list_items
from memories.language.chinese.vocabulary import GRAMMAR, canonical, closing, has, matching, opening, whole
from memories.language.chinese.words import plain, prepare, words
from memories.language.grammar.patterns import Match, Tokens
from memories.language.grammar.sentences import Sentence
from memories.language.keys import KEYS, Key


def asked_slot(question: Sentence, context: Context) -> Claim | None:
    """The slot that the assistant's question is about."""
    tokens = prepare(question)
    kin = GRAMMAR.pattern("about_kin").search(tokens)
    subject = relative(kin["kin"], replace(context, sentence=question)) if kin else speaker(context.sentence.turn.name)
    if favorite := GRAMMAR.pattern("about_favorite").search(tokens):
        word = favorite["favorite"]
        return Claim(subject, f"favorite_{canonical('favorite', word)}", label=f"最喜欢的{plain(word)}")
    about_a_thing = not has("you", tokens) and words(tokens)[0].tag == "n" and not opening("attribute", tokens)
    personal = kin or not (has("not_the_user", tokens) or about_a_thing)
    for rule in GRAMMAR.rules("question") if personal else ():
        if rule.pattern.search(tokens):
            return Claim(subject, rule.fields["key"], negated=rule.fields.get("negated", False))
    comma = max((at + 1 for at, token in enumerate(tokens) if token.norm == ","), default=0)
    if asked := whole("about_attribute", tokens[comma:]):
        key = canonical("attribute", asked["attribute"])
        owner = subject
        if asked["thing"] and not kin and not closing("you", asked["thing"]):
            found = thing(asked["thing"], replace(context, sentence=question), change=True, lenient=True)
            if found is None:
                return None
            owner = found
        return Claim(owner, key, label=plain(asked["attribute"]))
    return None


def read_followup(frame: Frame, context: Context) -> Parse | None:
    for rule, match in matching("followup", frame.predicate):
        slot = _slot(match, frame, context)
        if slot is None or (frame.stated and slot.subject.entity != frame.subject.entity):
            continue
        items = list_items(match["value"]) if KEYS.get(slot.key, Key()).multi else [match["value"]]
        if all(_acceptable(slot, item, bare=rule.fields.get("bare", False)) for item in items):
            when = tense(frame, frame.lead, context, change=bool(match["change"]) or slot.change)
            return Parse(
                tuple(_filled(slot, item, frame, context, alone=not items[1:]) for item in items),
                slot.subject,
                dropped=when,
            )
    return None


def _filled(slot: Claim, item: Tokens, frame: Frame, context: Context, *, alone: bool) -> Claim:
    dated = GRAMMAR.tables["checks"].get(slot.key) == "time" and slot.key != "birthday"
    value = context.dated_text(item, past=False) if dated else context.text(item)
    return replace(slot, value=value, evidence=frame.clause.evidence if alone else item, words="", hedge="")


def read_retraction(frame: Frame, context: Context) -> Parse | None:
    """以前喜欢吃辣，现在不喜欢了."""
    if not (frame.done and any(matching("retraction", frame.predicate))):
        return None
    named = [m.fact for m in touched_by(said_before(frame.clause.body, context), context) if m.value]
    named = [fact for fact in named if canonical("pursuit", fact.key) and not fact.negated]
    slot = context.focus or (replace(_claim_on(named[0], context), value=named[0].value, old="") if named else None)
    if slot and slot.value:
        denial = replace(slot, negated=not slot.negated, change=True, words="", evidence=frame.clause.evidence)
        return Parse((denial,), slot.subject)
    return None


def _slot(match: Match, frame: Frame, context: Context) -> Claim | None:
    if old := context.text(match["old"]):
        held = [
            fact
            for fact in context.facts
            if fact.value and not fact.negated and old.casefold() in fact.value.casefold()
        ]
        return _claim_on(held[0], context) if held else None
    if context.focus:
        return replace(context.focus, old=context.focus.value if context.focus.change else "")
    if not (context.correcting or match["change"] or (frame.subject.kind == "thing" and has("now", frame.lead))):
        return None
    for fact in context.recent()[:3]:
        alike = could_replace(fact.value, context.text(match["value"]))
        if alike and fact.value and not fact.negated and (context.correcting or not fact.multi):
            return _claim_on(fact, context)
    return None


def _claim_on(fact: Fact, context: Context) -> Claim:
    return Claim(subject_of(fact.entity, context), fact.key, change=True, old=fact.value)


def _acceptable(slot: Claim, value: Tokens, *, bare: bool) -> bool:
    """A value with no verb must look the part, since any passing remark has the same form."""
    if (
        not value
        or canonical("no_answer", value)
        or whole("yes", value)
        or whole("no", value)
        or whole("evasion", value)
    ):
        return False
    if slot.key == "employer" and (bare or closing("occupation", value)):
        return fits(slot.key, value, "company") or (not slot.change and is_proper(value))
    if bare and slot.change and slot.key not in GRAMMAR.tables["checks"]:
        return is_proper(value) or (slot.key.startswith("favorite_") and fits(slot.key, value, "noun"))
    loose = (
        slot.key == "occupation"
        and not slot.change
        and not has("degree", value[:1])
        and words(value)[-1].tag not in "il"
    )
    return fits(slot.key, value, "noun" if loose or (bare and slot.key == "likes") else "")


def polarity(tokens: Tokens) -> bool | None:
    """Whether a clause is a plain yes or a plain no."""
    body = [token for token in tokens if token.kind == "han" and not canonical("particle", [token])]
    body = body[:-1] if len(body) > 1 and body[-1].norm == "的" else body
    return True if whole("yes", body) else False if whole("no", body) else None


def asked_claim(question: Sentence) -> Tokens:
    """你对花生过敏吗 asks whether 对花生过敏."""
    asked = whole("yes_no_question", prepare(question))
    tokens = list(asked["claim"]) if asked else []
    for at in range(1, len(tokens) - 1):
        if tokens[at].norm in "不没" and tokens[at - 1].norm == tokens[at + 1].norm:
            return trim(tokens[: at - 1] + tokens[at + 1 :]).body
    return trim(tokens).body
