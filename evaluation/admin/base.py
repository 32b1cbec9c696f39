from django.http import HttpRequest

from evaluation.services.access import may
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.base import TenantModelAdmin
from tenants.rights import Scope


class EvaluationAdmin(TenantModelAdmin):
    def admits(self, actor: Actor) -> bool:
        return may(actor, Scope.READ)

    def has_evaluate_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(actor_of(request), Scope.REVIEW)
