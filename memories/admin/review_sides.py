"""The statements of a review item, side by side, each with its evidence and what depends on it."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from memories.admin.conversation import Excerpt, excerpts_of
from memories.admin.diffs import Piece, side_by_side
from memories.models import Conflict, MemoryRecord
from memories.retrieval.provenance import dependants_of
from memories.retrieval.records import visible_memories
from memories.services.queue import DOUBTS
from tenants.actors import Actor

DEPENDANTS_NAMED = 5


@dataclass(frozen=True)
class Side:
    heading: str
    record: MemoryRecord
    pieces: list[Piece]
    under_review: bool
    excerpts: list[Excerpt]
    dependants: list[MemoryRecord]
    dependant_count: int
    successor: MemoryRecord | None


def sides_of(actor: Actor, item: Conflict) -> list[Side]:
    # The other record can lie in a namespace that the operator has no grant for.
    records = visible_memories(actor).in_bulk([id for id in (item.memory_id, item.existing_id) if id])
    new, old = records[item.memory_id], records.get(item.existing_id)
    old_text, new_text = [Piece(old.content if old else "")], [Piece(new.content)]
    if item.type in DOUBTS:
        old_heading, new_heading = _("What it was built on"), _("In doubt")
    else:
        old_heading, new_heading = _("On record"), _("New statement")
        if old and old.content and new.content:
            old_text, new_text = side_by_side(old.content, new.content)
    sides = [_side(actor, old_heading, old, old_text, under_review=False)] if old else []
    return [*sides, _side(actor, new_heading, new, new_text, under_review=True)]


def _side(actor: Actor, heading: str, record: MemoryRecord, pieces: list[Piece], *, under_review: bool) -> Side:
    dependants = dependants_of(actor, record)
    successor_id = record.superseded_by_id
    return Side(
        heading=heading,
        record=record,
        pieces=pieces,
        under_review=under_review,
        excerpts=excerpts_of(actor, record, quotes=2, around=1),
        dependants=list(dependants[:DEPENDANTS_NAMED]),
        dependant_count=dependants.count(),
        successor=visible_memories(actor).filter(id=successor_id).first() if successor_id else None,
    )
