"""Reads a change by what is already known: a clause that points at a slot and holds a value of that slot's shape."""

from collections.abc import Iterator
from dataclasses import replace

from memories.language.chinese.claims import Claim, Context, Fact, Parse
from memories.language.chinese.frames import Clause
from memories.language.chinese.mentions import Mention, content_words, named_by, said_before, touched_by
from memories.language.chinese.shapes import TIME, could_replace, shape, unit
from memories.language.chinese.subjects import subject_of
from memories.language.chinese.tense import is_past
from memories.language.chinese.values import fits, is_abstract, is_concrete, is_full_name, is_name_of_something, is_noun
from memories.language.chinese.vocabulary import GRAMMAR, canonical, closing, entries, has, opening, prefix, whole
from memories.language.chinese.words import DATE, SIMPLIFIED, boundaries, plain, words
from memories.language.grammar.patterns import Match, Tokens
from memories.language.grammar.tokens import tokenize

RESCHEDULED = "的时间已改"
SCHEDULED = ("habit", "upcoming")


def read_update(clause: Clause, context: Context, *, last_resort: bool) -> Parse | None:
    """A slot that the clause does not name, and that takes any word, is tried only as a `last_resort`."""
    for head, cue, value in _splits(clause.body) if context.facts else ():
        if _is_unsettled(head) or is_past(head, inherited=False) or _is_still_to_come(head, clause, context):
            continue
        changed = bool(cue["change"] or cue["old"] or context.correcting or has("novelty", [*head, *cue["now"]]))
        announced = not head and cue.end > 0 and _follows_an_announcement(clause, context)
        changed = changed or announced
        text = context.text(value)
        if GRAMMAR.pattern("arrow").search(value):
            continue
        if shape(text) == "word" and not (changed and _is_a_name(value, sure=bool(head and cue["change"]))):
            continue
        if content_words(head):
            mentions = [m for m in named_by(head, context, also=_named_in(cue)) if changed or m.key or clause.tail]
        elif cue["any_verb"]:
            continue
        elif last_resort or cue["old"] or shape(text) != "word":
            mentions = _implied(clause, cue, text, context, changed=changed)
        elif announced:
            mentions = [m for m in _implied(clause, cue, text, context, changed=True) if not m.fact.key.isascii()]
        else:
            continue
        mentions = [m for m in mentions if not _is_a_chance_mention(m, head, cue)]
        if fact := _best([m for m in mentions if _takes(m, cue, value, context)], context):
            claims = _claims(fact, value, clause, context)
            return Parse(claims, claims[0].subject)
    return None


def read_status(clause: Clause, context: Context) -> Parse | None:
    """5521到了，已签收: a bare status belongs to the tracked thing just named."""
    match = whole("status_change", clause.body) if context.facts else None
    if not match or not (match["already"] or clause.tail):
        return None
    head = match["head"]
    mentions = (
        named_by(head, context) if content_words(head) else touched_by(said_before(clause.body, context), context)
    )
    fact = _best([m for m in mentions if m.fact.key == "status" and m.entity], context)
    claims = _claims(fact, match["status"], clause, context) if fact else ()
    return Parse(claims, claims[0].subject) if claims else None


def _splits(body: Tokens) -> Iterator[tuple[Tokens, Match, Tokens]]:
    """Each way to read the clause as what it is about, a link, and a value."""
    for at in range(len(body)):
        cue = prefix("update_link", body, at)
        if cue and (cue.end > at or at == 0 or body[at - 1].kind != body[at].kind or body[at].kind == "han"):
            value = body[cue.end :]
            # In 换到1502房间 the slot is named after its value.
            naming = closing("attribute", value) if value and value[0].kind == "number" else ()
            ending = naming or closing("after_value", value)
            if len(ending) < len(value):
                yield [*body[:at], *naming], cue, value[: len(value) - len(ending)]


def _follows_an_announcement(clause: Clause, context: Context) -> bool:
    """健身房换了家，去跃界."""
    return bool(GRAMMAR.pattern("announcement").search(tokenize(said_before(clause.body, context))))


def _named_in(cue: Match) -> Tokens:
    """换号了 names its slot itself."""
    return [token for token in cue["change"] if token.norm == "号"]


def _is_unsettled(head: Tokens) -> bool:
    edges = boundaries(head)
    return bool(closing("not", head)) or any(
        (found := opening("unsettled", head, at)) and (found[1:] or at + 1 in edges) for at in edges
    )


def _is_still_to_come(head: Tokens, clause: Clause, context: Context) -> bool:
    period = context.period(head[:2], past=has("completed", clause.tail))
    return bool(period and period.first > context.today and not clause.tail and "的" not in plain(head))


def _is_a_name(value: Tokens, *, sure: bool) -> bool:
    """`sure` is set after 方向换成, where a name that ends in a verb is still a name."""
    if all(token.kind == "word" for token in value) or is_full_name(value):
        return True
    last = words(value)[-1]
    nominal = is_noun(value) or (sure and len(value) <= 8 and is_name_of_something(value) and not is_abstract(value))
    return nominal and not opening("degree", value[: len(words(value)[0].text)][-1:]) and last.tag != "a"


def _implied(clause: Clause, cue: Match, value: str, context: Context, *, changed: bool) -> list[Mention]:
    """With no slot named, the old value, the verb, the clauses before or the value's own form may tell."""
    before = said_before(clause.body, context)
    if not (changed or has("upheaval", tokenize(before))):
        return []
    if old := context.text(cue["old"]):
        return [mention for mention in touched_by(old, context) if mention.value]
    found = touched_by(before + context.text(cue["change"]), context)
    telling = shape(value) in ("email", "long number") or unit(value) in ("公斤", "mg")
    if not found and cue["change"] and clause.tail and (tier := plain(closing("tier", tokenize(value)))):
        return [Mention(fact, 0, 0, 1) for fact in context.facts if fact.key == "uses" and fact.value.endswith(tier)]
    if found or not (telling and changed and context.subject):
        return found
    return [
        Mention(fact, 0, 1, 0)
        for fact in context.facts
        if fact.entity == context.subject.entity and unit(fact.value) == unit(value)
    ]


def _is_a_chance_mention(mention: Mention, head: Tokens, cue: Match) -> bool:
    """Words that a known fact shares need not point at it: they may begin the value, or just name a city."""
    fact, said = mention.fact, content_words(head)
    if fact.multi or not said or cue["change"] or cue["old"]:
        return False
    link = cue.tokens[len(head) : cue.end]
    if (
        head[-1].kind in ("han", "word")
        and plain([head[-1], *link]) in fact.value.translate(SIMPLIFIED).casefold()[:-1]
    ):
        return True  # 小米13 is not 小米 and 13, and the 为 of 华为 links nothing.
    if mention.key or mention.value:
        return False
    return all(canonical("city", word) for word in said) or (not link and shape(fact.value) == "word")


def _takes(mention: Mention, cue: Match, value: Tokens, context: Context) -> bool:
    fact, text = mention.fact, context.text(value)
    if fact.negated or not fact.value or text == fact.value:
        return False
    if cue["any_verb"] and not (mention.key and has("completed", context.sentence.tokens)):
        return False
    if fact.multi and canonical("swappable", fact.key):
        named = mention.value or (mention.key if fact.key == "medication" else canonical("group", fact.entity))
        swapped = (cue["change"] or cue["now"]) and "搬" not in plain(cue["change"])
        return bool(named and swapped and (shape(text) == "word" or _new_version(fact, text)))
    if fact.multi and not (fact.key == "goal" and mention.key and shape(text) == "number"):
        dated = fact.key == "upcoming" and any(token.norm == DATE for token in value)
        timed = dated or (fact.key == "habit" and TIME.search(fact.value))
        return bool(timed and mention.value and cue["change"] and TIME.fullmatch(text))
    if canonical("told_by_its_verb", fact.key) and (not mention.key or "用" in plain(cue["change"])):
        return False
    if shape(text) == "word" and not (mention.key or mention.value or cue["change"]):
        return False
    if (
        "搬" in plain(cue["change"])
        and shape(text) == "word"
        and not (mention.key or canonical("whereabouts", fact.key))
    ):
        return False
    checked = fact.key in GRAMMAR.tables["checks"] and shape(text) != "time"
    return could_replace(fact.value, text) and (fits(fact.key, value) if checked else is_concrete(value))


def _best(mentions: list[Mention], context: Context) -> Fact | None:
    """A tie goes to the slot just talked about, or else to none."""
    top = max((mention.strength for mention in mentions), default=0)
    facts = [mention.fact for mention in mentions if mention.strength == top]
    return facts[0] if len(facts) == 1 else next((found for found in context.recent() if found in facts), None)


def _claims(fact: Fact, value: Tokens, clause: Clause, context: Context) -> tuple[Claim, ...]:
    claim = Claim(subject_of(fact.entity, context), fact.key, evidence=clause.evidence, change=True, old=fact.value)
    said = context.text(value)
    if fact.key in SCHEDULED:
        return _rescheduled(claim, value, context)
    text = said if fact.key == "birthday" else context.dated_text(value, past=False)
    text = _new_version(fact, text) or text
    own = [entry for entry in entries("attribute", clause.body) if canonical("attribute", entry) == fact.key]
    label = context.text(own[0]) if own else ""
    return (replace(claim, value=_recurring(fact.value, said) or text, label=label),)


def _new_version(fact: Fact, said: str) -> str:
    """One who uses Python 3.9 and moves to 3.12 still uses Python, and so with a phone's model."""
    name = fact.value.rstrip("0123456789.")
    versioned = fact.key == "uses" or fact.key in GRAMMAR.tables["products"]
    numbered = versioned and name not in ("", fact.value) and said.replace(".", "").isdecimal()
    return name + said if numbered else ""


def _recurring(old: str, new: str) -> str:
    """A class held 每周二 and moved to 周五 is still weekly."""
    return (
        f"每{new.removeprefix('每')}" if old.startswith("每") and new.startswith(("周", "星期", "礼拜", "每")) else ""
    )


def _rescheduled(claim: Claim, value: Tokens, context: Context) -> tuple[Claim, ...]:
    said, what = context.text(value), claim.old
    if claim.key == "habit":
        kept = "".join(token for token in ("每天", "每晚") if what.startswith(token) and said[0] not in "每周星礼")
        new = wording = (_recurring(what, said) or kept + said) + (activity := TIME.sub("", what))
        period = None
    else:
        activity, period = what.partition("（")[0], context.period(value, past=False)
        when = context.dated_text(value, past=False)
        new, wording = f"{activity}（{when}）", f"{when}计划{activity}"
    ended = replace(claim, value=what, old="", negated=True, words=activity + RESCHEDULED, period=period)
    return ended, replace(claim, value=new, old="", words=wording, period=period)
