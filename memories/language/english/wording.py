"""Turns what was found into a sentence that stands alone, and into a candidate."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from memories.language.english.clauses import Clause
from memories.language.english.dates import resolve
from memories.language.english.scene import Fact, Scene, Subject
from memories.language.english.spelling import spell_out
from memories.language.english.verbs import third_person
from memories.language.english.vocabulary import GRAMMAR, LEXICON, fits, starts
from memories.language.extraction import Candidate
from memories.language.grammar.language import propose
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.tokens import Token, tokenize

_THIRD_PERSON = {
    "i": "they",
    "we": "they",
    "me": "them",
    "us": "them",
    "my": "their",
    "our": "their",
    "myself": "themselves",
}
_HEDGED_CONFIDENCE = 0.6
FRAME_SUFFIX = "_habit"  # of a key made of a verb and the words up to its value: "park_on_level_habit"


def bare(tokens: Tokens) -> str:
    """A value: the words as typed, without a leading article or quotation marks."""
    if len(tokens) > 1 and tokens[0].norm in ("a", "the", "my", "our", "some"):
        tokens = tokens[1:]
    if len(tokens) == 1 and tokens[0].kind in ("quote", "code"):
        return tokens[0].text[1:-1]
    return spell_out(tokens)


def retell(tokens: Tokens, scene: Scene, *, past: bool = False, literal_dates: bool = False) -> str:
    """The speaker's words in the third person, with dates that will still be true tomorrow."""
    told: list[Token] = []
    for at, token in enumerate(tokens):
        text = _THIRD_PERSON.get(token.norm, ("are" if at else "is") if token.text == "am" else token.text)
        if token.kind == "time":
            when = resolve(token, scene.today, past=past)
            text = token.text if literal_dates and when.named else when.phrase
            if at and tokens[at - 1].norm in LEXICON["preposition"]:
                text = text.removeprefix("on ").removeprefix("in ")
        told.append(replace(token, text=text))
    return spell_out(told)


def with_article(noun: str) -> str:
    first = noun.partition(" ")[0].lower()
    if first in LEXICON["determiner"] or first in LEXICON["count"] or first[:1].isdigit():
        return noun
    if noun.endswith("s") and not noun.endswith("ss") and noun.islower():
        return noun
    return f"an {noun}" if first[:1] in "aeio" or first.startswith(("um", "ur", "und")) else f"a {noun}"


def possessive(subject: Subject, noun: str) -> str:
    return f"{subject.label}'s {noun}" if subject.label else noun


def stating(subject: Subject, key: str, value: str, *, negated: bool = False) -> Fact:
    """A fact in its key's usual words."""
    if template := GRAMMAR.tables["says"].get(key):
        say = template.format(value=value, a_value=with_article(value))
        return Fact(subject, key, value, say, negated=negated, ended=negated)
    if key.endswith(FRAME_SUFFIX):
        frame, _, purpose = key.removesuffix(FRAME_SUFFIX).replace("_", " ").partition(" for ")
        say = f"{frame} {value}" + f" for {purpose}" * bool(purpose)
        if starts("after_is", tokenize(frame)):
            say = f"is {say}"
        return Fact(subject, key, value, say, negated=negated, ended=negated, open_verb=True)
    sentence = f"{possessive(subject, key.replace('_', ' '))} is {'no longer ' * negated}{value}"
    return Fact(subject, key, value, sentence, whole=True, negated=negated)


def to_candidate(fact: Fact, clause: Clause, scene: Scene) -> Candidate:
    sentence = _sentence(fact, clause, scene)
    hedged = bool(clause.hedge or clause.caveat)
    fields = dict(fact.fields)
    if hedged:
        fields["confidence"] = _HEDGED_CONFIDENCE
    if fact.when and (period := fact.when.period):
        if fact.lapses and period.last >= scene.today and period.last < date.max:
            fields["expires_at"] = _midnight(period.last + timedelta(1), scene)
        elif fact.key == "event" and period.unit == "day" and period.first <= scene.today:
            fields["valid_from"] = _midnight(period.first, scene)
    return propose(
        content=f"{sentence[:1].upper()}{sentence[1:]}.",
        evidence=[scene.sentence.span_of(fact.part or clause.tokens)],
        entity=fact.subject.entity,
        key=fact.key,
        value=fact.value,
        negated=fact.negated,
        hedged=hedged,
        **fields,
    )


def _midnight(day: date, scene: Scene) -> datetime:
    return datetime.combine(day, time(), scene.sentence.turn.sent_at.tzinfo)


def _sentence(fact: Fact, clause: Clause, scene: Scene) -> str:
    kind = LEXICON["hedge"].canonical(clause.hedge)
    hedge = spell_out(clause.hedge).lower()
    before = GRAMMAR.tables["hedge_words"].get(hedge, "probably" if kind == "doubt" else hedge) * (kind != "extent")
    if fact.whole:
        sentence = f"{fact.say} ({before})" if before else fact.say
    else:
        sentence = f"{fact.subject.label} {_predicate(fact, clause, before)}"
    if kind == "extent":
        sentence += f" {hedge}"
    if clause.caveat:
        sentence += ("" if clause.caveat[0].norm == "," else " ") + _caveat(clause.caveat, scene)
    return " ".join(sentence.split())


def _predicate(fact: Fact, clause: Clause, hedge: str) -> str:
    verb, _, rest = fact.say.partition(" ")
    verb = verb.lower()
    plural = fact.subject.relation in LEXICON["plural_relation"]
    negate = fact.negated and not fact.worded
    if negate and (fact.ended or "change" in clause.marks):
        rest += " any more"
    if verb in ("is", "am", "are"):
        return f"{'are' if plural else 'is'} {hedge} {'not' * negate} {rest}"
    if negate:
        return f"{hedge} {'do' if plural else 'does'} not {verb} {rest}"
    if verb in ("always", "only"):
        hedge, (verb, _, rest) = verb, rest.partition(" ")
    inflects = (fact.open_verb or verb in LEXICON["verb"]) and not plural
    return f"{hedge} {third_person(verb) if inflects else verb} {rest}"


def _caveat(tokens: Tokens, scene: Scene) -> str:
    """ "but sometimes I take one" goes on with the same subject: "but sometimes takes one"."""
    if (own := starts("own_caveat", tokens)) and not fits("finite", own["verb"]):
        parts = (retell(own["before"], scene), retell(own["between"], scene), third_person(own["verb"][0].norm))
        return " ".join([*parts, retell(tokens[own.end :], scene)])
    return retell(tokens, scene)
