from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from tenants.actors import Actor
from tenants.admin.audit_labels import ACTOR_KINDS, action_label, actions_called, target_label
from tenants.admin.base import TenantModelAdmin
from tenants.admin.history import visible_events
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site
from tenants.models import AuditEvent
from tenants.rights import Scope


@admin.register(AuditEvent, site=site)
class AuditEventAdmin(TenantModelAdmin):
    menu = Menu(Section.ACTIVITY, 30, "policy")
    required_scope = Scope.EXPORT  # owners and compliance
    list_display = ("created_at", "what", "actor_name", "kind", "target", "target_id")
    list_filter = ("created_at",)
    search_fields = ("action__exact", "actor_name__exact")
    search_help_text = _("Exact action or actor")
    fields = (*list_display, "code", "details")

    def visible(self, actor: Actor) -> QuerySet[AuditEvent]:
        return visible_events(actor)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[AuditEvent], search_term: str
    ) -> tuple[QuerySet[AuditEvent], bool]:
        if actions := actions_called(search_term):
            return queryset.filter(Q(action__in=actions) | Q(actor_name=search_term)), False
        return super().get_search_results(request, queryset, search_term)

    @display(description=_("action"))
    def what(self, event: AuditEvent) -> str:
        return action_label(event.action)

    @display(description=_("Action code"))
    def code(self, event: AuditEvent) -> str:
        return event.action

    @display(description=_("kind of actor"))
    def kind(self, event: AuditEvent) -> object:
        return ACTOR_KINDS.get(event.actor_kind, event.actor_kind)

    @display(description=_("target type"))
    def target(self, event: AuditEvent) -> str:
        return target_label(event.target_type)
