"""The parts of a memory's page that tell where it came from, how it changed and where it went."""

from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

from django.db.models import Q

from memories.admin.diffs import Piece, diff
from memories.language.values import value_text
from memories.models import MemoryRecord, Trace
from memories.retrieval.activity import visible_traces
from memories.retrieval.provenance import predecessors_of
from memories.retrieval.scanning import scan_newest
from memories.services.correction import REVISED
from tenants.actors import Actor

SHOWN = 20


@dataclass(frozen=True)
class Version:
    number: int
    since: datetime
    pieces: list[Piece]  # against the version before
    changes: list[tuple[str, str, str]]  # another field's name, its old value and its new one


def versions_of(record: MemoryRecord) -> list[Version]:
    """Newest first. A revision holds what the record said until then, so each version begins with the one before."""
    revisions = list(record.revisions.order_by("-number")[:SHOWN])
    if not revisions:
        return []
    states = [{name: getattr(record, name) for name in REVISED}, *(revision.fields for revision in revisions)]
    versions = [
        Version(revision.number + 1, revision.replaced_at, diff(old["content"], new["content"]), _changes(old, new))
        for revision, (new, old) in zip(revisions, pairwise(states), strict=True)
    ]
    if revisions[-1].number == 1:
        versions.append(Version(1, record.created_at, [Piece(states[-1]["content"])], []))
    return versions


def _changes(old: dict[str, Any], new: dict[str, Any]) -> list[tuple[str, str, str]]:
    # Confidence and importance also drift between corrections, so a difference in them is nobody's doing.
    names = [name for name in REVISED if name not in ("content", "confidence", "importance")]
    fields: list[Any] = [MemoryRecord._meta.get_field(name) for name in names if old.get(name) != new.get(name)]
    return [(f.verbose_name, _shown(f, old.get(f.name)), _shown(f, new.get(f.name))) for f in fields]


def _shown(field: Any, value: Any) -> str:
    return str(dict(field.choices).get(value, value)) if field.choices else value_text(value)


def earlier_values(actor: Actor, record: MemoryRecord) -> list[tuple[MemoryRecord, list[Piece]]]:
    """Each record that this one replaced, with the words that its own successor dropped."""
    earlier = list(predecessors_of(actor, record)[:SHOWN])
    contents: dict[Any, str] = {row.id: row.content for row in (record, *earlier)}
    return [
        (old, [p for p in diff(old.content, contents.get(old.superseded_by_id) or old.content) if p.mark != "added"])
        for old in earlier
    ]


def traces_serving(actor: Actor, record: MemoryRecord) -> tuple[list[Trace], bool]:
    """The latest reads that served it, and whether there may be older ones."""
    traces = visible_traces(actor)
    candidates = traces.filter(user=record.user_id) if record.user_id else traces
    scan = scan_newest(candidates, Q(memory_ids__contains=[record.id]), most=SHOWN)
    found = traces.filter(id__in=scan.ids).only("kind", "query", "actor_name", "memory_ids", "created_at", "tenant")
    return list(found.order_by("-id")), scan.resume_below is not None
