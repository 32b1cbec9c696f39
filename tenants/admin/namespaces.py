from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action, display
from unfold.enums import ActionVariant

from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.base import TenantModelAdmin, manages_tenant
from tenants.admin.editing import form_page, posted, saved
from tenants.admin.forms import NamespacePolicyForm, NewNamespaceForm
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site
from tenants.models import Namespace
from tenants.services.namespaces import POLICY_FIELDS, set_policy, visible_namespaces


@admin.register(Namespace, site=site)
class NamespaceAdmin(TenantModelAdmin):
    menu = Menu(Section.SETTINGS, 10, "folder")
    ordering = ("name",)
    list_display = ("name", "approval", "ttl_seconds", "half_life_days", "created_at")
    search_fields = ("name",)
    fields = ("name", *("approval" if name == "requires_approval" else name for name in POLICY_FIELDS), "created_at")
    actions_list = ("create",)
    actions_detail = ("edit",)

    def visible(self, actor: Actor) -> QuerySet[Namespace]:
        return visible_namespaces(actor)

    @display(description=_("writes need approval"))
    def approval(self, namespace: Namespace) -> object:
        # The theme would draw "no" as a red cross, which reads as a fault.
        return _("Yes") if namespace.requires_approval else _("No")

    def has_manage_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return manages_tenant(actor_of(request))

    @action(description=_("New namespace"), permissions=["manage"], icon="add", variant=ActionVariant.PRIMARY)
    def create(self, request: HttpRequest) -> HttpResponse:
        return form_page(
            request,
            NewNamespaceForm(posted(request)),
            title=_("New namespace"),
            note=_("An empty limit means none."),
            button=_("Save"),
            cancel=self.url_of(),
            submit=lambda values: saved(request, self.url_of(set_policy(actor=actor_of(request), **values))),
        )

    @action(description=_("Change policy"), permissions=["manage"], icon="edit", variant=ActionVariant.PRIMARY)
    def edit(self, request: HttpRequest, object_id: str) -> HttpResponse:
        namespace = self.row_or_404(request, object_id)
        form, back = NamespacePolicyForm(posted(request), instance=namespace), self.url_of(namespace)

        def submit(values: dict[str, Any]) -> HttpResponse:
            if changes := form.changes():
                set_policy(actor=actor_of(request), name=namespace.name, **changes)
            return saved(request, back)

        note = _("An empty limit means none.")
        return form_page(request, form, title=namespace.name, note=note, button=_("Save"), cancel=back, submit=submit)
