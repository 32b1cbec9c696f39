"""What a run is told, and what it finds."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from evaluation.metrics import by_metric, failures, summarise
from memories.retrieval.request import FAST

DEFAULT_CONTEXT_TOKENS = 1000
FEWEST_CONTEXT_TOKENS = 50
LARGEST_SETTING = 1_000_000
QUESTION, MEMORY, FACT, WRITE, PROBE = "question", "memory", "fact", "write", "probe"


class RunFailed(Exception):
    pass


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    mode: str = FAST
    context_tokens: int | None = DEFAULT_CONTEXT_TOKENS  # None leaves out the end-to-end level
    limit: int | None = None  # of users


@dataclass(frozen=True, kw_only=True)
class Check:
    kind: str
    user: str
    label: str  # tells it from the user's other checks of this kind, in every run alike
    subject: str
    scores: dict[str, float]
    category: str = ""
    expected: Sequence[str] = ()
    unwanted: Sequence[str] = ()
    found: Sequence[str] = ()
    context: str = ""
    reply: str = ""

    @property
    def key(self) -> str:
        return hashlib.sha256(json.dumps([self.kind, self.user, self.label]).encode()).hexdigest()[:32]


@dataclass
class Findings:
    users: int = 0
    messages: int = 0
    checks: list[Check] = field(default_factory=list)
    warnings: set[str] = field(default_factory=set)

    def report(self) -> dict[str, Any]:
        questions = [check for check in self.checks if check.kind == QUESTION]
        categories = defaultdict(list)
        for check in questions:
            categories[check.category].append(check.scores)
        scores = [check.scores for check in self.checks]
        return {
            "users": self.users,
            "messages": self.messages,
            "questions": len(questions),
            "failed": sum(bool(failures(each)) for each in scores),
            "metrics": summarise(scores),
            "checks": {name: len(values) for name, values in by_metric(scores).items()},
            "categories": {
                name: {"questions": len(each), **summarise(each)} for name, each in sorted(categories.items()) if name
            },
            "warnings": sorted(self.warnings),
        }
