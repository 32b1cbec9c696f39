"""Who may evaluate, and the selectors. A run draws on any person and namespace, so a limited actor sees none."""

from uuid import UUID

from django.db.models import QuerySet

from evaluation.comparison import Difference, compare
from evaluation.models import Case, DataSet, Result, Run
from memories.models import JobStatus
from tenants.actors import Actor
from tenants.errors import Forbidden, Invalid, NotFound, WrongState
from tenants.rights import Scope


def may(actor: Actor, scope: Scope) -> bool:
    return actor.can(scope) and actor.sees_everything


def require(actor: Actor, scope: Scope) -> None:
    actor.require(scope)
    if not may(actor, scope):
        raise Forbidden("Evaluation needs access to every user and namespace.")


def visible_data_sets(actor: Actor) -> QuerySet[DataSet]:
    require(actor, Scope.READ)
    return DataSet.objects.all()


def get_data_set(actor: Actor, data_set_id: UUID) -> DataSet:
    """For one who changes it."""
    require(actor, Scope.REVIEW)
    data_set = DataSet.objects.filter(id=data_set_id).first()
    if data_set is None:
        raise NotFound("There is no such data set.")
    return data_set


def visible_cases(actor: Actor) -> QuerySet[Case]:
    require(actor, Scope.READ)
    return actor.visible(Case.objects.select_related("user"), namespace=None)


def visible_runs(actor: Actor, *, scope: Scope = Scope.READ) -> QuerySet[Run]:
    require(actor, scope)
    return Run.objects.select_related("job", "data_set")


def completed_runs(actor: Actor) -> QuerySet[Run]:
    return visible_runs(actor).filter(finished_at__isnull=False, problem="").order_by("-id")


def get_run(actor: Actor, run_id: UUID, *, scope: Scope = Scope.READ) -> Run:
    run = visible_runs(actor, scope=scope).filter(id=run_id).first()
    if run is None:
        raise NotFound("There is no such run.")
    return run


def failures_of(actor: Actor, run: Run) -> QuerySet[Result]:
    return actor.visible(run.results.exclude(failed=[]), namespace=None).select_related("user", "case").order_by("id")


def compare_runs(*, run: Run, baseline: Run) -> list[Difference]:
    if {run.status, baseline.status} != {JobStatus.COMPLETED}:
        raise WrongState("Only completed runs can be compared.")
    before, after = (each.results.values_list("key", "scores") for each in (baseline, run))
    if not (differences := compare(baseline=before, run=after)):
        raise Invalid("These runs have no check in common.", field="baseline")
    return differences
