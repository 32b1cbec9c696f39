from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from memories.admin.owned import OwnedAdmin
from memories.admin.statements import EXCERPT_LENGTH, STATEMENT_HEADERS, statement_cells
from memories.models import Trace
from memories.retrieval.activity import visible_traces
from memories.retrieval.records import visible_memories
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import Panel, json_field, stored_text
from tenants.admin.site import site


@admin.register(Trace, site=site)
class TraceAdmin(OwnedAdmin):
    menu = Menu(Section.ACTIVITY, 20, "manage_search")
    list_display = ("created_at", "person", "kind", "question", "best_score", "duration", "actor_name")
    list_filter = ("kind",)
    fields = (
        "query",
        "person",
        "kind",
        "actor_name",
        "best_score",
        "duration",
        "created_at",
        "shown_options",
        "warnings",
        "timings",
        "served",
    )
    shown_options = json_field("options", _("options"))

    def visible(self, actor: Actor) -> QuerySet[Trace]:
        return visible_traces(actor)

    def panels(self, request: HttpRequest, row: Trace) -> list[Panel]:
        records = visible_memories(actor_of(request)).in_bulk(row.memory_ids)
        rows = [statement_cells(records[id]) for id in row.memory_ids if id in records]
        return [Panel(_("Memories served, as they are now"), STATEMENT_HEADERS, rows)]

    @display(description=_("query"))
    def question(self, trace: Trace) -> str:
        return stored_text(Truncator(trace.query).chars(EXCERPT_LENGTH))

    @display(description=_("best score"))
    def best_score(self, trace: Trace) -> str:
        return "-" if trace.top_score is None else f"{trace.top_score:.2f}"

    @display(description=_("milliseconds"))
    def duration(self, trace: Trace) -> int:
        return round(trace.duration_ms)
