"""Writes a claim as a candidate whose content stands alone."""

from datetime import datetime, time, timedelta
from typing import Any

from memories.language.chinese.claims import Claim, Context
from memories.language.chinese.vocabulary import GRAMMAR, first_wording
from memories.language.extraction import Candidate
from memories.language.grammar.language import propose

HEDGED_CONFIDENCE = 0.6
UNDATED_PLAN_LIFE = timedelta(days=180)


def candidate(claim: Claim, context: Context) -> Candidate:
    fields: dict[str, Any] = {"hedged": True, "confidence": HEDGED_CONFIDENCE} if claim.hedge else {}
    sent_at = context.sentence.turn.sent_at
    if claim.key == "upcoming" and not claim.negated:
        last = claim.period.last if claim.period else sent_at.date() + UNDATED_PLAN_LIFE
        fields["expires_at"] = datetime.combine(last, time.max, sent_at.tzinfo)
    if claim.key.startswith(("favorite_", "preferred_")):
        fields["kind"] = "preference"
    value = claim.value.removesuffix("岁") if claim.key == "age" else claim.value
    return propose(
        content=f"{_sentence(claim, value)}。",
        evidence=[context.sentence.span_of(claim.evidence)],
        entity=claim.subject.entity,
        key=claim.key,
        value=value.strip('“”"「」`'),
        negated=claim.negated,
        **fields,
    )


def _sentence(claim: Claim, value: str) -> str:
    who = claim.subject.label
    if claim.words and not (claim.negated and "我" in claim.words and claim.key in GRAMMAR.tables["wording"]):
        return who + claim.words
    if claim.key == "name" and claim.subject.relation and not claim.negated:
        return f"{who.removesuffix(value).removesuffix(claim.old)}叫{value}"
    templates = GRAMMAR.tables["wording"].get(claim.key)
    if templates and (claim.subject.kind != "thing" or not claim.label):
        return who + claim.hedge + str(templates[claim.negated]).format(value)
    favorite = first_wording("favorites", claim.key.removeprefix("favorite_")) or claim.key.removeprefix("favorite_")
    fallback = f"最喜欢的{favorite}" if claim.key.startswith("favorite_") else first_wording("attributes", claim.key)
    label = claim.label or fallback or claim.key
    joiner = "的" if who and not label.startswith("最") else ""
    return f"{who}{joiner}{label}{claim.hedge}{'不是' if claim.negated else '是'}{value}"
