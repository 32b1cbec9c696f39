"""What reading an archive tells the caller. None of it quotes the archive's text."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

MOST_ERRORS = 1000


@dataclass(frozen=True)
class ArchivePreview:
    version: int
    created_at: datetime
    scope: str  # "user" or "tenant"
    counts: dict[str, int]  # the rows that an import reads, by store
    not_imported: dict[str, int]  # the source's logs, which stay in the archive


@dataclass(frozen=True)
class RowError:
    file: str
    line: int
    field: str
    detail: str


@dataclass
class ArchiveReport:
    """Each row counts once, under its store: as created, present already, skipped by a rule, or failed."""

    total: int
    created: Counter[str] = field(default_factory=Counter)
    present: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)
    errors: list[RowError] = field(default_factory=list)  # the first MOST_ERRORS
    notes: Counter[str] = field(default_factory=Counter)  # what was changed or left out, and for how many rows

    @property
    def done(self) -> int:
        return sum(each.total() for each in (self.created, self.present, self.skipped, self.failed))

    @property
    def warnings(self) -> list[str]:
        return [f"{note} ({count})" for note, count in self.notes.items()]
