from uuid import UUID

from django.db.models import QuerySet

from memories.models import Conflict
from memories.retrieval.records import open_conflicts
from tenants.actors import Actor
from tenants.errors import NotFound


def review_queue(actor: Actor) -> QuerySet[Conflict]:
    return actor.visible(open_conflicts()).select_related("memory", "existing")


def get_conflict(actor: Actor, conflict_id: UUID) -> Conflict:
    conflict = actor.visible(Conflict.objects.filter(id=conflict_id)).select_related("memory", "existing").first()
    if conflict is None:
        raise NotFound("There is no such review item.")
    return conflict
