from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action, display
from unfold.enums import ActionVariant

from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.base import AccessAdmin
from tenants.admin.editing import form_page, posted, saved, secret_page
from tenants.admin.forms import KeyForm
from tenants.admin.grants import namespaces_of, scopes_of
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site
from tenants.models import ApiKey
from tenants.services.keys import issue_key, revoke_key, visible_keys


@admin.register(ApiKey, site=site)
class ApiKeyAdmin(AccessAdmin):
    menu = Menu(Section.SETTINGS, 20, "key")
    list_display = ("name", "prefix", "state", "source_ceiling", "created_at", "expires_at")
    fields = (
        "name",
        "prefix",
        "scopes",
        "namespaces",
        "person",
        "requests_per_minute",
        "writes_per_day",
        *list_display[3:],
        "revoked_at",
    )
    search_fields = ("name", "prefix")
    actions_list = ("issue",)
    actions_detail = ("revoke",)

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

    @display(description=_("status"), label={"live": "success", "expired": "warning", "revoked": "danger"})
    def state(self, key: ApiKey) -> tuple[str, str]:
        if key.revoked_at:
            return "revoked", gettext("Revoked")
        if key.expires_at and key.expires_at <= timezone.now():
            return "expired", gettext("Expired")
        return "live", gettext("Active")

    @action(description=_("Issue a key"), permissions=["view"], icon="add", variant=ActionVariant.PRIMARY)
    def issue(self, request: HttpRequest) -> HttpResponse:
        def submit(values: dict[str, Any]) -> HttpResponse:
            key, secret = issue_key(actor=actor_of(request), **values)
            return secret_page(request, title=key.name, values={gettext("API key"): secret}, back=self.url_of(key))

        form, title = KeyForm(posted(request)), _("Issue a key")
        return form_page(request, form, title=title, button=title, cancel=self.url_of(), submit=submit)

    def has_revoke_permission(self, request: HttpRequest, object_id: str) -> bool:
        return self.row_or_404(request, object_id).revoked_at is None

    @action(description=_("Revoke"), permissions=["revoke"], icon="block", variant=ActionVariant.DANGER)
    def revoke(self, request: HttpRequest, object_id: str) -> HttpResponse:
        key = self.row_or_404(request, object_id)

        def submit(values: dict[str, Any]) -> HttpResponse:
            revoke_key(actor=actor_of(request), key_id=key.id)
            return saved(request, self.url_of(), gettext("The key is revoked."))

        return form_page(
            request,
            forms.Form(posted(request)),
            title=gettext("Revoke the key “%(name)s”?") % {"name": key.name},
            note=_("Every request that carries it will be refused. This cannot be undone."),
            button=_("Revoke"),
            cancel=self.url_of(key),
            submit=submit,
            dangerous=True,
        )
