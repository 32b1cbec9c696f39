from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.decorators import display

from compliance.admin.labels import labelled
from compliance.admin.operations import OperationAdmin
from compliance.buttons import may_export
from compliance.export.downloads import download_response, visible_exports
from compliance.models import Export
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import link_to
from tenants.admin.site import site


@admin.register(Export, site=site)
class ExportAdmin(OperationAdmin):
    menu = Menu(Section.COMPLIANCE, 10, "download")
    list_display = ("created_at", "subject", "state", "requested_by", "expires_at")
    row_template = "admin/compliance/export.html"

    def admits(self, actor: Actor) -> bool:
        return may_export(actor)

    def visible(self, actor: Actor) -> QuerySet[Export]:
        return visible_exports(actor)

    def describe(self, request: HttpRequest, row: Export) -> dict[str, Any]:
        return {"subject": self.subject(row), "counts": labelled(row.counts)}

    @display(description=_("what"))
    def subject(self, export: Export) -> object:
        if export.user:
            return link_to(export.user, export.user.external_id)
        return _("The whole tenant") if export.whole_tenant else _("A person who was never seen")


@require_POST
def download(request: HttpRequest, object_id: UUID) -> Any:
    return download_response(actor=actor_of(request), export_id=object_id)


site.add_view(
    "compliance/export/<uuid:object_id>/download/", download, name="compliance_export_download", transaction=False
)
