from dataclasses import asdict
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from evaluation.measuring.checks import RunSettings
from evaluation.models import DataSet
from evaluation.services.access import require
from evaluation.services.data_sets import data_set_named
from evaluation.services.runs import start_run
from tenants.actors import Actor, system_actor
from tenants.errors import WrongState
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.audit import audit

MOST_HOURS = 365 * 24


def set_schedule(*, actor: Actor, data_set: str, every_hours: int | None, settings: RunSettings) -> DataSet:
    """The first run is due at once. With no `every_hours`, the schedule ends."""
    require(actor, Scope.REVIEW)
    with tenant_scope(actor.tenant_id):
        chosen = data_set_named(data_set)
        chosen.every_hours, chosen.scheduled_settings = every_hours, asdict(settings) if every_hours else {}
        chosen.next_run_at = timezone.now() if every_hours else None
        chosen.save(update_fields=["every_hours", "scheduled_settings", "next_run_at"])
        audit(actor=actor, action="data_set.scheduled", target=chosen, every_hours=every_hours or 0)
    return chosen


def start_due_runs(*, tenant_id: UUID) -> None:
    """Runs that were missed are not made up for."""
    actor, now = system_actor(tenant_id, "schedule"), timezone.now()
    with tenant_scope(tenant_id):
        due = DataSet.objects.filter(next_run_at__lte=now).order_by("next_run_at")
        for data_set in due.select_for_update(skip_locked=True, no_key=True):
            try:
                start_run(actor=actor, data_set=data_set.name, settings=RunSettings(**data_set.scheduled_settings))
            except WrongState:
                return  # It stays due until there is room.
            data_set.next_run_at = now + timedelta(hours=data_set.every_hours or 0)
            data_set.save(update_fields=["next_run_at"])
