from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from memories.admin.owned import OwnedAdmin
from memories.admin.statements import STATEMENT_HEADERS, excerpt, statement_cells
from memories.models import Conflict
from memories.retrieval.records import open_conflicts, visible_memories
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import Panel, stored_text
from tenants.admin.site import site


class StateFilter(admin.SimpleListFilter):
    """The queue shows open items unless the others are asked for."""

    title = _("state")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("resolved", _("Resolved"))]

    def choices(self, changelist: Any) -> Any:
        default, *others = super().choices(changelist)
        return [{**default, "display": _("Open")}, *others]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.exclude(resolved_at=None) if self.value() == "resolved" else queryset & open_conflicts()


@admin.register(Conflict, site=site)
class ReviewAdmin(OwnedAdmin):
    menu = Menu(Section.MEMORY, 10, "rule")
    ordering = ("id",)
    list_display = ("summary", "person", "namespace", "type", "reason", "created_at")
    list_filter = (StateFilter, "type", "namespace")
    fields = (*list_display[1:], "resolved_at", "resolved_by", "action", "comment")

    def visible(self, actor: Actor) -> QuerySet[Conflict]:
        return actor.visible(Conflict.objects.select_related("memory"))

    def panels(self, request: HttpRequest, row: Conflict) -> list[Panel]:
        # The other record can lie in a namespace that the operator has no grant for.
        sides = [(_("To decide on"), row.memory_id), (_("On record"), row.existing_id)]
        records = visible_memories(actor_of(request)).in_bulk([id for _label, id in sides if id])
        rows = [[label, *statement_cells(records[id])] for label, id in sides if id in records]
        return [Panel(_("Statements"), ["", *STATEMENT_HEADERS], rows)]

    @display(description=_("memory"))
    def summary(self, item: Conflict) -> str:
        return stored_text(excerpt(item.memory))
