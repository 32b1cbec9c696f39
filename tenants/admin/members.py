from django.contrib import admin
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from tenants.actors import Actor
from tenants.admin.base import AccessAdmin
from tenants.admin.grants import namespaces_of, scopes_of
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site
from tenants.models import Membership


@admin.register(Membership, site=site)
class MembershipAdmin(AccessAdmin):
    menu = Menu(Section.SETTINGS, 30, "badge")
    ordering = ("account__username",)
    list_display = ("account", "role")
    list_filter = ("role",)
    fields = ("account", "role", "scopes", "namespaces")

    def visible(self, actor: Actor) -> QuerySet[Membership]:
        return Membership.objects.filter(tenant=actor.tenant_id).select_related("account")

    @display(description=_("scopes"))
    def scopes(self, member: Membership) -> str:
        return scopes_of(member)

    @display(description=_("namespaces"))
    def namespaces(self, member: Membership) -> str:
        return namespaces_of(member)
