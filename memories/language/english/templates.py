"""Builds facts from a rule's own fields, with no further reasoning."""

from collections.abc import Mapping
from typing import Any

from memories.language.english.scene import Fact, Reading, stems
from memories.language.english.spelling import spell_out
from memories.language.english.vocabulary import GRAMMAR, starts
from memories.language.english.wording import bare, retell, with_article
from memories.language.grammar.patterns import Tokens


def from_template(reading: Reading) -> list[Fact]:
    fields, match = reading.rule.fields, reading.match
    values = list_items(match["value"]) if fields.get("each") else [match["value"]]
    found = [(value, fields) for value in values]
    found += [(match[extra.get("capture", "")], extra) for extra in fields.get("also", ()) if _due(reading, extra)]
    facts = [_fill(reading, value, spec) for value, spec in found]
    share_evidence(facts, [value for value, _ in found], reading.clause.tokens)
    return facts


def _due(reading: Reading, extra: Mapping[str, Any]) -> bool:
    """What a statement ends by implication is worth saying only if it was held."""
    if not extra.get("ended"):
        return True
    held = reading.scene.held(reading.subject.entity, extra["key"])
    return not reading.negated and any(extra["value"] in fact.value.lower() for fact in held)


def list_items(tokens: Tokens) -> list[Tokens]:
    items: list[Tokens] = []
    start = at = 0
    while at < len(tokens):
        joint = starts("and", tokens, at)
        if joint:
            items.append(tokens[start:at])
            start = joint.end
        at = joint.end if joint else at + 1
    return [item for item in (*items, tokens[start:]) if item]


def share_evidence(facts: list[Fact], values: list[Tokens], clause: Tokens) -> None:
    """Gives each fact the words up to its own value, so that masking one leaves the others readable."""
    if len(facts) < 2 or not all(values):
        return
    start = clause[0].start
    for fact, value in sorted(zip(facts, values, strict=True), key=lambda pair: pair[1][0].start):
        fact.part = [token for token in clause if start <= token.start and token.end <= value[-1].end] or value
        start = value[-1].end


def said(reading: Reading) -> str:
    """The predicate in the speaker's own words, without a trailing remark."""
    tokens, tail = reading.match.tokens, reading.match["tail"]
    if tail and tail[0].kind not in ("time", "schedule") and tail[0].norm != "for":
        tokens = tokens[: len(tokens) - len(tail)]
    return retell(tokens, reading.scene, past=_is_past(reading))


def _is_past(reading: Reading) -> bool:
    return bool(reading.rule.fields.get("happened"))


def _fill(reading: Reading, value: Tokens, spec: Mapping[str, Any]) -> Fact:
    match, scene, past = reading.match, reading.scene, _is_past(reading)
    literal = spec.get("literal_dates", False)
    words = {name: spell_out(match[name]) for name in match.captures}
    told = retell(value, scene, past=past, literal_dates=literal)
    words |= {"said": said(reading), "said_value": told, "value": bare(value)}
    stored = spec.get("value", "{value}").format_map(words)
    if "value" in spec and "{" not in spec["value"]:
        told = stored
    key = spec["key"].format_map(words).lower()
    if spec.get("ended"):  # "my egg allergy" ends "eggs"
        held = (fact.value for fact in scene.held(reading.subject.entity, key))
        stored = next((known for known in held if stored and stems(known) == stems(stored)), stored)
    template = spec.get("say") or GRAMMAR.tables["says"][key]
    when = scene.when(match.tokens, past=past)
    if when and len(value) == 1 and value[0].kind == "time" and not literal:
        stored = when.value
    say = template.format_map(words | {"value": told, "a_value": with_article(told)})
    return Fact(
        reading.subject,
        key,
        stored,
        say,
        negated=reading.negated or spec.get("negated", False) or spec.get("ended", False),
        ended=spec.get("ended", False),
        worded=spec.get("worded", False),
        when=when,
        lapses=key == "upcoming",
    )
