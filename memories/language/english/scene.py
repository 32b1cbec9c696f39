"""What is known while one clause is read, and what reading it yields."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from memories.language.english.clauses import Clause
from memories.language.english.dates import When, resolve
from memories.language.english.vocabulary import LEXICON
from memories.language.extraction import Candidate, KnownFact
from memories.language.grammar.language import Discourse
from memories.language.grammar.patterns import Match, Tokens
from memories.language.grammar.rules import Rule
from memories.language.grammar.sentences import Sentence
from memories.language.grammar.tokens import norms

Held = Candidate | KnownFact


@dataclass(frozen=True)
class Subject:
    """`label` is how a sentence names it, and is empty for an unnamed speaker."""

    entity: str
    label: str
    relation: str = ""
    name: Tokens = ()  # given in this clause: "my wife Ana"


@dataclass
class Fact:
    """`say` is a verb phrase in its base form, or with `whole` the entire sentence. `part` narrows the evidence."""

    subject: Subject
    key: str
    value: str
    say: str
    whole: bool = False
    negated: bool = False
    ended: bool = False
    worded: bool = False  # `say` already holds the negation
    open_verb: bool = False  # `say` begins with a verb that no list need hold
    part: Tokens = ()
    when: When | None = None
    lapses: bool = False
    fields: dict[str, Any] = field(default_factory=dict)


@dataclass
class Scene:
    sentence: Sentence
    discourse: Discourse
    subject: Subject | None = None  # of the clause before, for "... and works at Elm"
    about_other: bool = False  # the clause before had a subject that is nobody known

    @property
    def speaker(self) -> Subject:
        return Subject(self.sentence.turn.name, self.sentence.turn.name)

    @property
    def today(self) -> date:
        return self.sentence.turn.sent_at.date()

    def when(self, tokens: Tokens, *, past: bool) -> When | None:
        return next((resolve(token, self.today, past=past) for token in tokens if token.kind == "time"), None)

    def held(self, entity: str | None = None, key: str | None = None) -> list[Held]:
        """The affirmed facts that nothing later replaced, most recent first."""
        latest: dict[tuple[str, str, str], Held] = {}
        for fact in self.discourse.facts():
            if key in (None, fact.key) and (entity is None or fact.entity.casefold() == entity.casefold()):
                latest.setdefault((fact.entity.casefold(), fact.key, fact.value.casefold() * fact.multi), fact)
        return [fact for fact in latest.values() if not fact.negated]

    def holding(self, value: str, entity: str | None = None) -> list[Held]:
        """The facts whose value has all of these words: "kayak" finds "red kayak"."""
        wanted = stems(value)
        return [fact for fact in self.held(entity) if wanted and wanted <= stems(fact.value)]


@dataclass(frozen=True)
class Reading:
    """A rule that matched, and everything its step may need."""

    scene: Scene
    clause: Clause
    rule: Rule
    match: Match
    subject: Subject
    negated: bool = False

    @property
    def old(self) -> Tokens:
        return self.match["old"] or self.clause.old

    @property
    def changed(self) -> bool:
        return bool(self.clause.changed or self.match["changed"] or self.match["old"])


def stems(text: str) -> set[str]:
    words = (word for word in norms(text) if word[:1].isalnum() and word not in LEXICON["stop"])
    bases = (LEXICON["synonym"].canonical(word) or LEXICON["verb_form"].canonical(word) or word for word in words)
    return {base.removesuffix("s") for base in bases}
