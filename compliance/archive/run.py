"""What the steps of one import share."""

from dataclasses import dataclass, field
from uuid import UUID

from compliance.archive.format import data_path
from compliance.archive.reading import Archive
from compliance.archive.report import MOST_ERRORS, ArchiveReport, RowError
from memories.models import STANDING, MemoryRecord
from tenants.actors import Actor
from tenants.errors import Refusal
from tenants.models import Namespace


class LeftOut(Exception):
    """A sound row that a rule keeps out. Its message says why, for the report."""


class AlreadyThere(Exception):
    pass


@dataclass
class Run:
    actor: Actor
    archive: Archive
    report: ArchiveReport
    # From the archive's ids to what they are here.
    people: dict[UUID, UUID] = field(default_factory=dict)
    namespaces: dict[UUID, Namespace] = field(default_factory=dict)
    # Lineages: of the archive's memories, of rows that were removed here, and of messages that screening changed.
    memories: set[int] = field(default_factory=set)
    removed: set[int] = field(default_factory=set)
    redacted: set[int] = field(default_factory=set)
    erasures_seen: set[UUID] = field(default_factory=set)

    def note(self, what: str) -> None:
        self.report.notes[what] += 1

    def fail(self, store_name: str, line: int, refusal: Refusal) -> None:
        self.report.failed[store_name] += 1
        if len(self.report.errors) < MOST_ERRORS:
            self.report.errors.append(RowError(data_path(store_name), line, refusal.field, refusal.detail))

    def facts_have_ended(self, owner_id: UUID | None) -> bool:
        """Whether a summary in the archive could repeat something that has ended here since it was made."""
        changed = MemoryRecord.objects.filter(user=owner_id, updated_at__gt=self.archive.created_at)
        return changed.exclude(status__in=STANDING, revision=1).exclude(merged=True).exists()
