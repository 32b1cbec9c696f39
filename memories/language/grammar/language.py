"""What a language must provide, and what it may know while it reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from memories.language.extraction import Candidate, Extraction, KnownFact, Span
from memories.language.grammar.sentences import Sentence
from memories.language.keys import KEYS, Key


@dataclass
class Discourse:
    """What surrounds a sentence. One lasts for a whole batch."""

    known: tuple[KnownFact, ...] = ()
    # Found so far, oldest first, in context turns too: what "it", "she" and "sorry, I meant" can refer to.
    earlier: list[Candidate] = field(default_factory=list)
    # The assistant's last question, set only for the first sentence of the turn that follows it.
    question: Sentence | None = None
    # A language sets this when the rest of the turn is not the speaker's own claim ("Translate this:").
    muted: bool = False
    # A language sets this when a sentence takes back the one before it ("Just kidding.").
    retracted: bool = False
    # And this when it calls off a request to forget in the one before it ("No wait, keep it.").
    called_off: bool = False
    # The key last talked about, even if no fact came of it, and the people last named, as (entity, wording).
    topic: str = ""
    people: list[tuple[str, str]] = field(default_factory=list)
    # The (entity, key) that this turn has emptied or announced, whose new value may follow: "We moved! I'm in Graz."
    awaited: tuple[str, str] | None = None
    # Set for a memory's text, where the subject may be missing or be "the user".
    statement: bool = False

    def facts(self) -> list[Candidate | KnownFact]:
        """Everything that can be referred to, most recent first."""
        return [*reversed(self.earlier), *reversed(self.known)]


class Language(Protocol):
    def read(self, sentence: Sentence, discourse: Discourse) -> Extraction:
        """Reads one sentence, appending each candidate to `discourse.earlier` as it is found."""


def propose(*, content: str, evidence: Sequence[Span], key: str, **fields: Any) -> Candidate:
    """A candidate with its key's kind, arity, importance and safety, unless `fields` say otherwise."""
    spec = KEYS.get(key, Key())
    defaults = {"kind": spec.kind, "multi": spec.multi, "importance": spec.importance, "safety": spec.safety}
    return Candidate(content=content, evidence=tuple(evidence), key=key, **(defaults | fields))
