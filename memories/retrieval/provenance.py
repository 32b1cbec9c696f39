"""What a memory rests on and what rests on it. Each selector takes one query, however long the chain."""

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from memories.models import Derivation, MemoryRecord
from memories.retrieval.records import visible_memories
from tenants.actors import Actor


def parents_of(actor: Actor, record: MemoryRecord) -> QuerySet[MemoryRecord]:
    return visible_memories(actor).filter(child_links__child=record).order_by("id")


def dependants_of(actor: Actor, record: MemoryRecord) -> QuerySet[MemoryRecord]:
    """All that a change to this record would send to review, at any depth."""
    return _reachable(actor, record, Derivation._meta.db_table, start="parent_id", end="child_id").order_by("id")


def predecessors_of(actor: Actor, record: MemoryRecord) -> QuerySet[MemoryRecord]:
    """The values that this record replaced, the latest first."""
    replaced = _reachable(actor, record, MemoryRecord._meta.db_table, start="superseded_by_id", end="id")
    return replaced.order_by("-stated_at", "-id")


def _reachable(actor: Actor, record: MemoryRecord, table: str, *, start: str, end: str) -> QuerySet[MemoryRecord]:
    walk = f"""WITH RECURSIVE reached(id) AS (
            SELECT %s::uuid UNION SELECT link.{end} FROM {table} link JOIN reached ON link.{start} = reached.id
        ) SELECT id FROM reached"""
    return visible_memories(actor).filter(id__in=RawSQL(walk, [record.id])).exclude(id=record.id)
