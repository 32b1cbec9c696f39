from django.contrib import admin
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from tenants.actors import Actor
from tenants.admin.base import AccessAdmin
from tenants.admin.grants import namespaces_of, scopes_of
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site
from tenants.models import ApiKey
from tenants.services.keys import visible_keys


@admin.register(ApiKey, site=site)
class ApiKeyAdmin(AccessAdmin):
    menu = Menu(Section.SETTINGS, 20, "key")
    list_display = ("name", "prefix", "source_ceiling", "created_at", "expires_at", "revoked_at")
    fields = ("name", "prefix", "scopes", "namespaces", "person", *list_display[2:])

    def visible(self, actor: Actor) -> QuerySet[ApiKey]:
        return visible_keys(actor)

    @display(description=_("scopes"))
    def scopes(self, key: ApiKey) -> str:
        return scopes_of(key)

    @display(description=_("namespaces"))
    def namespaces(self, key: ApiKey) -> str:
        return namespaces_of(key)

    @display(description=_("limited to person"))
    def person(self, key: ApiKey) -> object:
        return (key.user.external_id or _("Erased")) if key.user else _("Not limited")
