from django.contrib import admin
from django.db.models import QuerySet

from tenants.actors import Actor
from tenants.admin.base import TenantModelAdmin
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site
from tenants.models import Namespace
from tenants.services.namespaces import POLICY_FIELDS, visible_namespaces


@admin.register(Namespace, site=site)
class NamespaceAdmin(TenantModelAdmin):
    menu = Menu(Section.SETTINGS, 10, "folder")
    ordering = ("name",)
    list_display = ("name", "requires_approval", "ttl_seconds", "half_life_days", "created_at")
    search_fields = ("name",)
    fields = ("name", *POLICY_FIELDS, "created_at")

    def visible(self, actor: Actor) -> QuerySet[Namespace]:
        return visible_namespaces(actor)
