from django.contrib import admin
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from tenants.actors import Actor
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
    list_display = ("created_at", "action", "actor_name", "actor_kind", "target_type", "target_id")
    list_filter = ("created_at",)
    search_fields = ("action__exact", "actor_name__exact")
    search_help_text = _("Exact action or actor")
    fields = (*list_display, "details")

    def visible(self, actor: Actor) -> QuerySet[AuditEvent]:
        return visible_events(actor)
