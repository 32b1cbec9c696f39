"""What a data set holds for one user: what is said and written, and the labels that say what should follow."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

BUNDLED_SUITE = Path(__file__).with_name("suite.jsonl")


@dataclass(frozen=True)
class Turn:
    id: str
    session: str
    time: datetime | None
    role: str
    name: str
    text: str
    namespace: str = ""


@dataclass(frozen=True, kw_only=True)
class Write:
    """A memory written directly, after the messages. A label that is None is not checked."""

    id: str
    content: str
    entity: str = ""
    key: str = ""
    value: str = ""
    source: str = ""
    namespace: str = ""
    derived_from: tuple[str, ...] = ()
    deleted: bool = False  # once all the writes are made
    conflict: bool | None = None
    flagged: bool | None = None


@dataclass(frozen=True)
class Fact:
    value: str
    evidence: frozenset[str] = frozenset()
    negated: bool = False


@dataclass(frozen=True, kw_only=True)
class Question:
    question: str
    evidence: frozenset[str]
    id: str = ""
    category: str = ""
    answer: str = ""
    stale: tuple[str, ...] = ()
    namespaces: tuple[str, ...] = ()


@dataclass(frozen=True)
class Probe:
    question: str
    never: tuple[str, ...]
    namespaces: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Conversation:
    line: int
    user: str
    messages: list[Turn]
    questions: list[Question]
    writes: list[Write] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    facts: list[Fact] | None = None  # all that the messages should yield; None if they are not labelled

    @property
    def checks_something(self) -> bool:
        labelled = any(write.conflict is not None or write.flagged is not None for write in self.writes)
        return bool(self.questions or self.probes or self.facts is not None or labelled)
