"""What the grammar makes of a clause, and what it keeps in mind from one clause to the next."""

from dataclasses import dataclass, field
from datetime import date

from memories.language.chinese.dates import Period, find_dates
from memories.language.chinese.vocabulary import has
from memories.language.chinese.words import DATE, SIMPLIFIED
from memories.language.extraction import Candidate, KnownFact
from memories.language.grammar.language import Discourse
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.sentences import Sentence

Fact = Candidate | KnownFact


@dataclass(frozen=True)
class Subject:
    """`kind` is speaker, person, pet or thing. `label` starts a memory's sentence. `said` is false if implied."""

    entity: str
    label: str
    kind: str
    said: bool = True
    relation: str = ""
    # "A friend of mine", as against the friend spoken of before.
    indefinite: bool = False


@dataclass(frozen=True)
class Claim:
    """`words` is the memory's predicate where the speaker's own wording is kept, and `label` names an attribute."""

    subject: Subject
    key: str
    value: str = ""
    evidence: Tokens = ()
    negated: bool = False
    change: bool = False
    additive: bool = False
    hedge: str = ""
    old: str = ""
    label: str = ""
    words: str = ""
    period: Period | None = None


@dataclass(frozen=True)
class Parse:
    """One clause, understood. `focus` is a slot that it brought up; `dropped` is why its claims do not hold now."""

    claims: tuple[Claim, ...] = ()
    subject: Subject | None = None
    focus: Claim | None = None
    dropped: str = ""


@dataclass
class Context:
    sentence: Sentence
    discourse: Discourse
    # Who a clause with no subject is about; None once the talk has turned to someone unknown.
    subject: Subject | None
    # A slot that is waiting for its value: 我搬家了, 端口原来是8080, or the assistant's question.
    focus: Claim | None = None
    mentioned: Subject | None = None
    past: bool = False
    correcting: bool = False
    facts: list[Fact] = field(default_factory=list)
    # The entity of each person or pet known by name.
    people: dict[str, str] = field(default_factory=dict)

    def refresh(self) -> None:
        """Takes in what holds so far, latest first, without the values that a later one replaced."""
        latest: dict[tuple[str, str, str], Fact] = {}
        for fact in self.discourse.facts():
            latest.setdefault((fact.entity, fact.key, fact.value if fact.multi else ""), fact)
        self.facts = list(latest.values())
        self.people = {
            fact.value if fact.key == "name" else fact.entity.partition(":")[2]: fact.entity
            for fact in reversed(self.facts)
            if fact.key == "name" or ":" in fact.entity
        }

    @property
    def today(self) -> date:
        return self.sentence.turn.sent_at.date()

    def text(self, tokens: Tokens) -> str:
        return self.sentence.text_of(tokens)

    def period(self, tokens: Tokens, *, past: bool) -> Period | None:
        """The first date among the tokens."""
        dates = [token.text.translate(SIMPLIFIED) for token in tokens if token.norm == DATE]
        found = find_dates(dates[0], today=self.today, past=past) if dates else []
        return found[0].period if found else None

    def dated_text(self, tokens: Tokens, *, past: bool) -> str:
        """The words as typed, with each date written so that it still means the same day when read later."""
        text = self.text(tokens)
        weekly = has("weekly", self.sentence.tokens)
        for token in reversed([token for token in tokens if token.norm == DATE]):
            if weekly and token.text.startswith(("周", "星期", "礼拜")):
                continue
            for mention in find_dates(token.text.translate(SIMPLIFIED), today=self.today, past=past)[:1]:
                before, after = text[: token.start - tokens[0].start], text[token.end - tokens[0].start :]
                gap = " " if after[:1].isdigit() and not mention.rest else ""
                text = before + mention.period.label + mention.rest + gap + after
        return text

    def recent(self) -> list[Candidate]:
        """What was learned in this turn and the two before it, latest first."""
        oldest = self.sentence.turn_index - 2
        return [found for found in reversed(self.discourse.earlier) if found.evidence[0].turn >= oldest]
