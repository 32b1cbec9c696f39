"""Reads a change to a known slot in any wording: a cue of change, a mention of the slot, and a value of its shape."""

from collections.abc import Iterator
from dataclasses import dataclass

from memories.language.batch_cache import batch_cache
from memories.language.english.clauses import Clause
from memories.language.english.corrections import new_value
from memories.language.english.mentions import Slot, is_about_another, slot_of, strays, strength, words_of
from memories.language.english.scene import Fact, Held, Reading, Scene, stems
from memories.language.english.spelling import respell
from memories.language.english.vocabulary import GRAMMAR, LEXICON, class_within, finds, fits, starts
from memories.language.english.wording import bare
from memories.language.grammar.patterns import Match, Tokens
from memories.language.grammar.rules import Rule
from memories.language.grammar.tokens import Token, tokenize

_LOOK_BACK = 80  # characters before the clause, in which the slot may have been named
_LONGEST_CLAUSE = 30
_FIRM = 2
_GAP = Token(",", ",", 0, 0, "mark")


@dataclass(frozen=True)
class _Update:
    strength: int
    slot: Slot
    rule: Rule
    match: Match


def read_update(clause: Clause, scene: Scene, *, exact: bool = False) -> list[Fact]:
    """With `exact`, every word must be accounted for, because a rule has read the clause in another way."""
    held = _changeable(scene)
    if not held or len(clause.tokens) > _LONGEST_CLAUSE:
        return []
    start = clause.tokens[0].start
    before = respell(tokenize(scene.sentence.turn.text[max(0, start - _LOOK_BACK) : start]))
    earlier, parts = _parts(before)[-2:], _parts(clause.tokens)
    if not any(finds("change_cue", part) for part in (*earlier, *parts)) or finds("temporary", clause.tokens):
        return []
    said = words_of([*before, *clause.tokens])
    slots = [slot for fact in held if (slot := slot_of(fact, scene)).shares(said) or _may_be_implied(fact)]
    for at, part in enumerate(parts):
        nearby = [*[*earlier, *parts[:at]][-2:], *parts[at + 1 : at + 2]]
        if finds("unreal", part):
            continue
        nearby = [other for other in nearby if finds("leaving", other) and not finds("unreal", other)]
        found = [update for slot in slots if (update := _best(slot, part, nearby, exact))]
        found.sort(key=lambda update: -update.strength)
        if found and (len(found) == 1 or found[0].strength > found[1].strength):
            best = found[0]
            return new_value(Reading(scene, clause, best.rule, best.match, scene.speaker), best.slot.fact)
    return []


def _changeable(scene: Scene) -> list[Held]:
    """What this message has just set is settled, but what it has just ended awaits a new value."""
    turn = scene.sentence.turn_index
    just_said = [fact for fact in scene.discourse.earlier if fact.evidence[0].turn == turn]
    held = [fact for fact in scene.held() if fact not in just_said]
    held += [fact for fact in just_said[-1:] if fact.negated]
    return [fact for fact in held if not fact.multi and fact.value]


def _parts(tokens: Tokens) -> list[Tokens]:
    parts: list[list[Token]] = [[]]
    for at, token in enumerate(tokens):
        if starts("pause", tokens, at):
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def _best(slot: Slot, part: Tokens, nearby: list[Tokens], exact: bool) -> _Update | None:
    rule = _shape(slot.fact.key, slot.fact.value)
    free = rule.fields.get("open", False)
    for match in _values(rule, slot, part):
        lead, rest = part[: match.start], part[match.end :]
        own, stray = strength(slot, [*lead, _GAP, *rest]), strays(slot, lead)
        if not (lead or starts("takes_over", part, match.end) or _ousts_old(slot, match)):
            own = 0  # "Congrats on the new team"
        carried = max((strength(slot, other) for other in nearby if strays(slot, other) <= (not free)), default=0)
        if not (own or carried):
            if not stray and _implies(slot, match) and finds("change_cue", part):
                return _Update(0, slot, rule, match)
            continue
        if is_about_another(slot, lead) or (free and not _stands_out(slot, match)):
            continue
        spare = (
            2 if own >= _FIRM or (own and not slot.holder) else int(carried >= _FIRM and not rule.fields.get("keys"))
        )
        if stray <= (0 if exact or (free and not _ousts_old(slot, match)) else spare):
            return _Update(2 * own + carried, slot, rule, match)
    return None


def _stands_out(slot: Slot, match: Match) -> bool:
    """A word that is no known name may be a mere remark ("gym is rammed now"), unless the wording rules that out."""
    value, lead = match["value"], match.tokens[: match.start]
    if fits("evident_name", value) and (lead or match.end < len(match.tokens) or not slot.fact.value.islower()):
        return True
    if finds("naming", lead):
        return True
    plain = slot.fact.value.islower() and len(value) <= 2
    return plain and bool(finds("is_now", lead) or starts("now", match.tokens, match.end))


@batch_cache
def _shape(key: str, value: str) -> Rule:
    """The first rule that is meant for this key, or that the old value fits."""
    rules, old = GRAMMAR.rules("update"), respell(tokenize(value))
    keyed = (rule for rule in rules if {key, key.rpartition("_")[2]} & set(rule.fields.get("keys", ())))
    return next(keyed, None) or next((r for r in rules if r.fields.get("like") and r.pattern.fullmatch(old)), rules[-1])


def _values(rule: Rule, slot: Slot, part: Tokens) -> Iterator[Match]:
    kind = class_within("product", tokenize(slot.fact.value)) if rule.fields.get("product") else ""
    for at in range(len(part)):
        match = rule.pattern.match(part, at)
        if not match or stems(bare(match["value"])) == slot.old:
            continue
        if at == 0 and starts("takes_over", part, match.end):
            if strength(slot, part[match.end :]) and not strays(slot, part[match.end :]):
                yield match
            continue
        if not starts("after_value", part, match.end):
            continue
        if class_within("product", match["value"]) not in (kind, "") and rule.fields.get("product"):
            continue
        if rule.fields.get("same_words") and not all(
            slot.covers(t) for t in match["value"] if t.text.isalpha() and t.norm not in LEXICON["stop"]
        ):
            continue
        lead = part[:at]
        linked = not lead or finds(rule.fields.get("after", "before_value"), lead) or fits("branded", match["value"])
        if not (linked or _follows_its_slot(slot, rule, match) or _ousts_old(slot, match)):
            continue
        if finds("before_old", lead) or fits("denial", lead):
            continue
        if rule.fields.get("open") and all(slot.covers(token) for token in match["value"]):
            continue
        yield match


def _follows_its_slot(slot: Slot, rule: Rule, match: Match) -> bool:
    """ "Apartment 7C now", but in "changed my flight today" the day is that of the change."""
    if rule.fields.get("open") or not slot.covers(match.tokens[match.start - 1]):
        return False
    first = match["value"][0]
    return first.kind != "time" or first.text.lower().startswith(("on ", "at ", "in "))


def _ousts_old(slot: Slot, match: Match) -> bool:
    """ "Kotlin now instead of Java"."""
    ousted = starts("ousting", match.tokens, match.end)
    return ousted is not None and stems(bare(ousted["old"])) == slot.old


def _may_be_implied(fact: Held) -> bool:
    value = tokenize(fact.value)
    return fact.key in LEXICON["implied_key"] or bool(class_within("product", value) or _counted(value))


def _counted(value: Tokens) -> set[str]:
    """What a number counts, if that says more than a unit does: "35 seats", "5 days a week"."""
    words = [token.norm for token in value if token.kind == "word" and token.text.isalpha()]
    telling = value and value[0].text[0].isdigit() and (len(words) > 1 or (words and words[0] not in LEXICON["unit"]))
    return stems(" ".join(words)) if telling else set()


def _implies(slot: Slot, match: Match) -> bool:
    """ "Down to 81 kg" and "made the jump to iPhone" need not name the one thing that they can be about."""
    value = match["value"]
    if is_about_another(slot, match.tokens[: match.start]):
        return False
    if counted := _counted(tokenize(slot.fact.value)):
        rest = match.tokens[match.end :]
        return (
            counted == _counted(tokenize(bare(value)))
            and not strays(slot, rest)
            and bool(fits("own_count", match.tokens[: match.start]))
        )
    if len(value) > 1 and value[-1].text.istitle() and slot.fact.value.endswith(f" {value[-1].text}"):
        return bool(fits("own_transfer", match.tokens[: match.start]))  # one Hall for another
    if slot.fact.key in ("salary", "version"):
        shape = "money_value" if slot.fact.key == "salary" else "release_value"
        return bool(fits(shape, value) and fits("own_rise", match.tokens[: match.start]))
    if slot.holder:
        return False
    if class_within("product", value) == slot.fact.key:
        return bool(finds("naming", match.tokens[: match.start]) and fits("own_change", match.tokens))
    if slot.fact.key == "email":
        return bool(fits("own_use", match.tokens[: match.start]))
    unit = value[-1].norm.lstrip("0123456789.")
    return unit in LEXICON["telling_unit"] and slot.fact.value.lower().endswith(unit)
