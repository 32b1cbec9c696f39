from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from compliance.admin.labels import labelled
from compliance.admin.operations import OperationAdmin
from compliance.buttons import may_import
from compliance.importing.reports import describe, problems_of, visible_imports
from compliance.models import Import
from tenants.actors import Actor
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import page_of
from tenants.admin.site import site


@admin.register(Import, site=site)
class ImportAdmin(OperationAdmin):
    menu = Menu(Section.COMPLIANCE, 30, "upload")
    list_display = ("created_at", "format", "state", "progress", "problem_count", "requested_by")
    change_list_template = "admin/compliance/imports.html"
    row_template = "admin/compliance/import.html"

    def admits(self, actor: Actor) -> bool:
        return may_import(actor)

    def visible(self, actor: Actor) -> QuerySet[Import]:
        return visible_imports(actor)

    def describe(self, request: HttpRequest, row: Import) -> dict[str, Any]:
        page = page_of(request, problems_of(row))
        return {"report": describe(row), "counts": labelled(row.counts), "problems": page, "page": page}

    @display(description=_("progress"))
    def progress(self, batch: Import) -> str:
        return "{done:,} / {total:,}".format_map(describe(batch))

    @display(description=_("Problems"))
    def problem_count(self, batch: Import) -> int:
        return batch.counts.get("failed", 0)
