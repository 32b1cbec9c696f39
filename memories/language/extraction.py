"""What an extractor is given and what it proposes. Only reconciliation turns a proposal into a row."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Protocol

Kind = Literal["fact", "preference", "instruction", "event", "summary", "note"]


@dataclass(frozen=True)
class Turn:
    """One message, already screened. `sent_at` is in the speaker's own zone."""

    role: str
    text: str
    sent_at: datetime
    name: str = ""


@dataclass(frozen=True)
class Span:
    """`batch.turns[turn].text[start:end]`."""

    turn: int
    start: int
    end: int


@dataclass(frozen=True)
class KnownFact:
    """A slot that the user already has, so that an extractor can reuse its entity and key."""

    entity: str
    key: str
    value: str
    multi: bool = False
    negated: bool = False


@dataclass(frozen=True)
class Batch:
    """Consecutive turns of one session. Those before `first_new` are context, and were extracted earlier."""

    turns: tuple[Turn, ...]
    first_new: int = 0
    known: tuple[KnownFact, ...] = ()


@dataclass(frozen=True)
class Candidate:
    """A statement worth remembering.

    `entity` is empty for an unnamed speaker. A negated candidate with no value ends whatever its slot holds.
    `evidence` covers this fact's own clause alone, because those words are masked once the fact stops holding.
    """

    content: str
    evidence: tuple[Span, ...]
    kind: Kind = "fact"
    entity: str = ""
    key: str = ""
    value: str = ""
    negated: bool = False
    multi: bool = False
    hedged: bool = False
    safety: bool = False
    inferred: bool = False
    confidence: float = 0.8
    importance: float = 0.5
    valid_from: datetime | None = None
    expires_at: datetime | None = None


@dataclass(frozen=True)
class Forget:
    """A request to forget: a slot, a value, whatever is about `topic`, or, with none of them, what was just said."""

    evidence: Span
    entity: str = ""
    keys: tuple[str, ...] = ()
    topic: str = ""


@dataclass(frozen=True)
class Dropped:
    """Something that looked like a statement and was left out. `reason` is a fixed code, never the user's text."""

    reason: str
    evidence: Span | None = None


@dataclass
class Extraction:
    candidates: list[Candidate] = field(default_factory=list)
    forgets: list[Forget] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # shown on the job, so never the user's text
    extractor: str = ""  # set by an extractor that handed the work to another
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


class Extractor(Protocol):
    name: str

    def extract(self, batch: Batch) -> Extraction: ...
