"""Cuts a sentence into clauses, and strips each to the words that rules must account for."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from memories.language.english.vocabulary import LEXICON, class_within, finds, fits, starts
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.tokens import Token

_CAVEAT_OPENING = 4  # tokens after "but" in which "I" starts no new clause: "but sometimes I take one"


@dataclass
class Clause:
    """`tokens` are the evidence. `words` lack fillers; `core` also lacks everything that the other fields hold."""

    tokens: Tokens
    joiner: str = ""
    words: Tokens = ()
    core: Tokens = ()
    marks: set[str] = field(default_factory=set)  # change, correction, also, greeting
    hedge: Tokens = ()
    caveat: Tokens = ()
    old: Tokens = ()  # "..., not 8080"

    @property
    def changed(self) -> bool:
        return bool(self.marks & {"change", "correction"} or self.old)


def split_clauses(tokens: Tokens) -> Iterator[Clause]:
    start, at, joiner = 0, 1, ""
    while at < len(tokens):
        left = tokens[start:at]
        if starts("caveat", tokens, at) and finds("any_verb", left):
            at += _CAVEAT_OPENING
        elif (following := _next_clause(tokens, at, left)) is not None:
            yield strip(left, joiner)
            joiner = class_within("joiner", tokens[at:following])
            start, at = following, following + 1
        else:
            at += 1
    yield strip(tokens[start:], joiner)


def _next_clause(tokens: Tokens, at: int, left: Tokens) -> int | None:
    """Where the next clause starts, if the current one ends at `at`."""
    if separator := starts("separator", tokens, at):
        following = separator.end
        if following == len(tokens) or starts("weak_joiner", tokens, at) or starts("replaced", tokens, at):
            return None
        if not (starts("opening", tokens, following) or starts("firm_separator", tokens, at)) or (
            starts("noun_start", left) and not finds("finite", left)
        ):
            return None
    else:
        following = at
        if not starts("run_on", tokens, at) or not (finds("any_verb", left) or fits("remark", left)):
            return None
        if any(fits("embedding", left[-length:]) for length in (1, 2)):
            return None
    if fits("standing_condition", left):
        return None
    lead = starts("lead", tokens, at - len(left))
    return None if lead and lead.end >= at else following


def strip(tokens: Tokens, joiner: str = "") -> Clause:
    clause = Clause(tokens, joiner)
    lead = starts("lead", tokens)
    first = lead.end if lead else 0
    trail = finds("trail", tokens, first)
    last = trail.start if trail else len(tokens)
    for edge in (tokens[:first], tokens[last:]):
        clause.marks |= {class_within("adverb", edge), class_within("edge_adverb", edge)}
    if LEXICON["greeting"].occurs_in(tokens[:first]):
        clause.marks.add("greeting")
    clause.words = tokens[first:last]
    if any(token.norm in ("no", "nope", "*") for token in tokens[:first]):
        clause.marks.add("correction")
    core = clause.words
    if caveat := finds("caveat", core, 2):
        core, clause.caveat = core[: caveat.start], core[caveat.start :]
    if (replaced := finds("replaced", core, 1)) and not starts("own_negation", core, replaced.start - 1):
        core, clause.old = core[: replaced.start], replaced["old"]
    core = _without_adverbs(core, clause)
    if len(core) > 1 and core[0].kind in ("time", "schedule") and starts("after_time", core, 1):
        core = [*core[2 if core[1].norm == "," else 1 :], core[0]]
    clause.core = core
    return clause


def _without_adverbs(tokens: Tokens, clause: Clause) -> list[Token]:
    kept: list[Token] = []
    at = 0
    while at < len(tokens):
        in_name = at > 0 and tokens[at].text.istitle() and tokens[at].norm != "i"
        adverb = next(LEXICON["adverb"].ends(tokens, at), None)
        hedge = next(LEXICON["hedge"].ends(tokens, at), None)
        if in_name or not (adverb or hedge):
            kept.append(tokens[at])
        elif adverb:
            clause.marks.add(LEXICON["adverb"].canonical(tokens[at:adverb]) or "")
        else:
            clause.hedge = clause.hedge or tokens[at:hedge]
        at = at + 1 if in_name else adverb or hedge or at + 1
    while kept and kept[-1].norm == ",":
        kept.pop()
    return kept[1:] if kept and kept[0].norm == "," else kept
