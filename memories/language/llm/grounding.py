"""Turns a claim into a proposal only if the user's own words bear it out."""

import re
from collections.abc import Sequence
from dataclasses import replace

from memories.language.extraction import Candidate, Forget, KnownFact, Turn
from memories.language.keys import KEYS, Key
from memories.language.llm.claims import Claim, Unfounded
from memories.language.llm.cues import framing_words, has_cue, key_words, names_key, words_of
from memories.language.llm.dates import SaidDate, dates_in
from memories.language.llm.entities import resolve_entity
from memories.language.llm.quotes import Quote
from memories.language.scripts import is_chinese
from memories.language.terms import normalise
from memories.language.values import normal_entity, normal_key

CONFIDENCE = 0.75
HEDGED_CONFIDENCE = 0.6
# After the value, as in "vim not emacs", a negation is about something else.
_ASIDE = re.compile(r" (?:not|and) ")


def ground(claim: Claim, quote: Quote, turn: Turn, known: Sequence[KnownFact]) -> Candidate | Forget:
    span = quote.span
    if _is_pasted(quote):
        raise Unfounded("not_own_words")
    if claim.action == "forget":
        return _request_to_forget(claim, quote, turn, known)
    if "[redacted" in f"{claim.value} {claim.content}".casefold():
        raise Unfounded("secret")
    if quote.ends_sentence and quote.sentence.endswith(("?", "？")) and not _is_instruction(claim):
        raise Unfounded("question")
    entity = resolve_entity(claim, quote, turn, known)
    held = [fact for fact in _facts_of(entity, known) if normal_key(fact.key) == claim.key]
    dates = dates_in(quote.sentence, today=turn.sent_at.date(), past=claim.key == "event")
    _check_value(claim, quote, held, dates)
    _check_content(claim, quote, entity, dates)
    _check_polarity(claim, quote)
    hedged = has_cue("hedge", quote.clause)
    if hedged and not has_cue("hedge", claim.content):
        raise Unfounded("hedge_lost")
    key = KEYS.get(claim.key) or Key(multi=held[0].multi if held else claim.many)
    candidate = Candidate(
        content=claim.content,
        evidence=(span,),
        kind=key.kind,
        entity=entity,
        key=claim.key,
        value=claim.value if claim.key else "",
        negated=claim.action == "deny",
        multi=key.multi,
        hedged=hedged,
        safety=key.safety,
        inferred=_is_a_guess(claim, quote, [] if key.multi else held),
        confidence=HEDGED_CONFIDENCE if hedged else CONFIDENCE,
        importance=key.importance,
    )
    return _dated(candidate, dates, quote, turn)


def _is_pasted(quote: Quote) -> bool:
    """A name in quote marks is still the user's answer; a whole statement in them is someone else's."""
    if quote.within is None or quote.within.kind == "redacted":
        return False
    return quote.within.kind == "block" or len(words_of(quote.text)) > 1


def _is_instruction(claim: Claim) -> bool:
    """These are often put as a question: "could you always answer in French?"."""
    return claim.key in KEYS and KEYS[claim.key].kind == "instruction"


def _facts_of(entity: str, known: Sequence[KnownFact]) -> list[KnownFact]:
    return [fact for fact in known if normal_entity(fact.entity) == normal_entity(entity) and not fact.negated]


def _date_words(dates: list[SaidDate]) -> set[str]:
    return words_of(" ".join(f"{said.label} {said.first}" for said in dates))


def _check_value(claim: Claim, quote: Quote, held: list[KnownFact], dates: list[SaidDate]) -> None:
    value, said = words_of(claim.value), words_of(quote.text)
    if value and value <= said | _date_words(dates):
        return
    # "A" and "IT" are values too, though they leave no search term.
    if not value and claim.value and claim.value in quote.text.split():
        return
    if not claim.key and not claim.value:
        return
    if claim.action == "deny":
        # "I sold the kayak", or "I sold it" just after, ends the known "red kayak".
        if has_cue("pronoun", quote.clause):
            said |= words_of(quote.before)
        if any(value == words_of(fact.value) and value & said for fact in held):
            return
        if not claim.value and held and not held[0].multi and names_key(claim.key, quote.clause):
            return
    raise Unfounded("value_not_in_quote")


def _check_content(claim: Claim, quote: Quote, entity: str, dates: list[SaidDate]) -> None:
    if is_chinese(claim.content) not in (is_chinese(quote.sentence), is_chinese(quote.question + quote.sentence)):
        raise Unfounded("wrong_language")
    content = words_of(claim.content)
    said = words_of(f"{quote.sentence} {quote.before} {quote.question} {claim.value} {entity}")
    if not content <= said | _date_words(dates) | key_words(claim.key) | framing_words():
        raise Unfounded("content_not_in_message")
    if not content & (words_of(claim.value) or words_of(quote.text) or content):
        raise Unfounded("content_not_in_message")


def _check_polarity(claim: Claim, quote: Quote) -> None:
    def denies(text: str) -> bool:
        return has_cue("negation", text) or has_cue("ending", text)

    if claim.action == "deny":
        agrees = denies(quote.clause) and denies(claim.content)
    else:
        # A negation may be part of what is affirmed: "never use emoji", "does not eat pork".
        lead, _, rest = normalise(quote.clause).partition(normalise(claim.value) or "\0")
        negated = has_cue("negation", f"{lead} {claim.value}" if _ASIDE.match(rest) else quote.clause)
        in_value = has_cue("negation", claim.value) or not claim.key or claim.key in ("instruction", "dietary_rule")
        agrees = has_cue("negation", claim.content) == negated and (in_value or not negated)
        if claim.key and not _holds_in_any_tense(claim) and has_cue("not_now", lead.rstrip()):
            agrees = False
    if not agrees:
        raise Unfounded("wrong_polarity")


def _holds_in_any_tense(claim: Claim) -> bool:
    return claim.key in ("goal", "dietary_rule") or KEYS.get(claim.key, Key()).kind in ("event", "instruction")


def _is_a_guess(claim: Claim, quote: Quote, rivals: list[KnownFact]) -> bool:
    """Visiting France is not living there, and a book club is no new occupation. An inference overwrites nothing."""
    said = f"{quote.question} {quote.sentence}"
    if claim.action == "deny" or names_key(claim.key, said) or (rivals and has_cue("change", quote.sentence)):
        return False
    return names_key(claim.key, claim.content) or any(words_of(f.value) != words_of(claim.value) for f in rivals)


def _dated(candidate: Candidate, dates: list[SaidDate], quote: Quote, turn: Turn) -> Candidate:
    content, value = candidate.content, candidate.value
    for said in dates:
        if said.label not in content:
            content = said.pinned_in(content)
        if said.label not in value:
            value = said.pinned_in(value)
    candidate = replace(candidate, content=content, value=value)
    own = [said for said in dates if said.typed in quote.clause] or dates
    if candidate.kind != "event" or candidate.negated or not own:
        return candidate
    said = max(own, key=lambda said: said.last)
    if said.label not in content and said.first.isoformat() not in content:
        candidate = replace(candidate, content=f"{content.rstrip('.。')} ({said.label})")
    if candidate.key == "upcoming" and said.last >= turn.sent_at.date():
        return replace(candidate, expires_at=said.end(turn.sent_at))
    return replace(candidate, valid_from=said.start(turn.sent_at)) if said.first <= turn.sent_at.date() else candidate


def _request_to_forget(claim: Claim, quote: Quote, turn: Turn, known: Sequence[KnownFact]) -> Forget:
    """Deletion cannot be undone, so the clause must both ask for it and name what is to go."""
    clause = quote.clause.strip()
    asks = has_cue("forget_request", clause) or (has_cue("removal_request", clause) and has_cue("memory", clause))
    if not asks or has_cue("keeping", clause):
        raise Unfounded("not_asked_to_forget")
    if (value := words_of(claim.value)) and value <= words_of(clause):
        return Forget(quote.span, topic=claim.value)
    if claim.key and names_key(claim.key, clause):
        return Forget(quote.span, resolve_entity(claim, quote, turn, known), (claim.key,))
    raise Unfounded("value_not_in_quote")
