from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from compliance.erasure.targets import require_eraser, subject_of
from compliance.models import Erasure
from tenants.actors import Actor
from tenants.errors import NotFound
from tenants.models import EndUser


def visible_erasures(actor: Actor) -> QuerySet[Erasure]:
    require_eraser(actor)
    erasures = Erasure.objects.select_related("job")
    if actor.bound_user_id:
        names = EndUser.objects.filter(id=actor.bound_user_id).values_list("external_id", flat=True)
        return erasures.filter(subject__in=[subject_of(name) for name in names if name])
    return erasures


def get_erasure(actor: Actor, erasure_id: UUID | str) -> Erasure:
    erasure = visible_erasures(actor).filter(id=erasure_id).first()
    if erasure is None:
        raise NotFound("There is no such erasure.")
    return erasure


def describe(erasure: Erasure) -> dict[str, Any]:
    receipt = {
        "subject": erasure.subject or None,
        "counts": dict.fromkeys(erasure.remaining, 0) | erasure.counts,
        "remaining": erasure.remaining,
        "verified": not any(erasure.remaining.values()),
        "completed_at": erasure.finished_at,
    }
    return {
        "id": erasure.id,
        "scope": erasure.scope,
        "status": erasure.status,
        "job_id": erasure.job_id,
        "requested_by": erasure.requested_by,
        "created_at": erasure.created_at,
        "receipt": receipt if erasure.finished_at else None,
    }
