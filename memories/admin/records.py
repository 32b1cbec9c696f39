from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from memories.admin.owned import OwnedAdmin
from memories.admin.statements import excerpt, status_of
from memories.models import MemoryRecord, Message, Status, has_status
from memories.retrieval.records import evidence_of, visible_memories
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import Panel, json_field, link_to, stored_text
from tenants.admin.site import site

STATUS_COLOURS = {
    **dict.fromkeys(Status, ""),
    Status.ACTIVE: "success",
    Status.PENDING: "warning",
    Status.REJECTED: "danger",
}


class StatusFilter(admin.SimpleListFilter):
    """By the status at this moment: expiry does not wait for the sweep."""

    title = _("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return Status.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        status = self.value()
        return queryset.filter(has_status(status, timezone.now())) if status in Status.values else queryset


@admin.register(MemoryRecord, site=site)
class MemoryAdmin(OwnedAdmin):
    menu = Menu(Section.MEMORY, 20, "neurology")
    list_display = ("summary", "person", "namespace", "kind", "state", "source", "sureness", "stated_at")
    list_filter = (StatusFilter, "namespace", "kind", "source")
    fieldsets = (
        (None, {"fields": ("statement", "person", "namespace", "current_status")}),
        (_("About"), {"classes": ["tab"], "fields": ("kind", "scope", "tags", "shown_metadata")}),
        (_("Slot"), {"classes": ["tab"], "fields": ("entity", "key", "shown_value", "negated", "multi", "hedged")}),
        (_("Trust"), {"classes": ["tab"], "fields": ("source", "sureness", "importance", "safety", "pinned")}),
        (
            _("Time"),
            {"classes": ["tab"], "fields": ("stated_at", "valid_from", "valid_to", "last_confirmed_at", "expires_at")},
        ),
        (_("Record"), {"classes": ["tab"], "fields": ("id", "revision", "agent_id", "run_id", "created_at")}),
    )
    shown_value = json_field("value", _("value"))
    shown_metadata = json_field("metadata", _("metadata"))

    def visible(self, actor: Actor) -> QuerySet[MemoryRecord]:
        return visible_memories(actor)

    def panels(self, request: HttpRequest, row: MemoryRecord) -> list[Panel]:
        actor = actor_of(request)
        quotes = evidence_of([row.id], actor=actor)[row.id]
        said = Message.objects.select_related("session").defer("content").in_bulk([q.message_id for q in quotes])
        rows = [
            [stored_text(q.quote), link_to(said[q.message_id].session, q.session_id), said[q.message_id].created_at]
            for q in quotes
        ]
        return [Panel(_("Evidence"), [_("Quote"), _("Session"), _("Sent")], rows)]

    @display(description=_("memory"))
    def summary(self, record: MemoryRecord) -> str:
        return stored_text(excerpt(record))

    @display(description=_("content"))
    def statement(self, record: MemoryRecord) -> str:
        return stored_text(record.content)

    @display(description=_("status"), label=STATUS_COLOURS)
    def state(self, record: MemoryRecord) -> tuple[Status, str]:
        status = status_of(record)
        return status, str(status.label)

    @display(description=_("confidence"))
    def sureness(self, record: MemoryRecord) -> str:
        return f"{record.confidence:.0%}"

    @display(description=_("status"))
    def current_status(self, record: MemoryRecord) -> str:
        return str(status_of(record).label)
