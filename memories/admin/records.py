from contextlib import suppress
from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from memories.admin.conversation import excerpts_of
from memories.admin.correction_form import CorrectionForm
from memories.admin.filters import ConfidenceFilter, ExpiryFilter, PersonFilter, StatusFilter
from memories.admin.moderation import DecidingAdmin
from memories.admin.record_actions import ACTIONS, actions_on, why_not
from memories.admin.record_story import SHOWN, earlier_values, traces_serving, versions_of
from memories.admin.statements import excerpt, status_of
from memories.models import Conflict, MemoryRecord, Status
from memories.retrieval.provenance import dependants_of, parents_of
from memories.retrieval.records import open_conflicts, visible_memories
from memories.retrieval.scanning import has_words, scan_newest
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.history import visible_events
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import PANEL_ROWS, stored_text
from tenants.admin.site import site
from tenants.errors import Refusal, WrongState
from tenants.models import EndUser
from tenants.rights import Scope

OLDER_THAN = "id__lt"
MOST_MATCHES = 500
STATUS_COLOURS = {
    **dict.fromkeys(Status, ""),
    Status.ACTIVE: "success",
    Status.PENDING: "warning",
    Status.REJECTED: "danger",
}


@admin.register(MemoryRecord, site=site)
class MemoryAdmin(DecidingAdmin):
    menu = Menu(Section.MEMORY, 20, "neurology")
    list_display = ("summary", "person", "namespace", "kind", "state", "source", "sureness", "stated_at")
    list_filter = (PersonFilter, StatusFilter, "namespace", "source", ConfidenceFilter, ExpiryFilter, "kind", "pinned")
    linked_lookups = ("user", "session", OLDER_THAN)
    search_help_text = _("Words, a user id or a memory id")
    change_list_template = "admin/moderation/memories.html"
    row_template = "admin/moderation/memory.html"

    def visible(self, actor: Actor) -> QuerySet[MemoryRecord]:
        return visible_memories(actor)

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        if not (text := search_term.strip()):
            return queryset, False
        scan = scan_newest(queryset, has_words(text), most=MOST_MATCHES)
        vars(request)["resume_below"] = scan.resume_below
        found = Q(id__in=scan.ids)
        if person := EndUser.objects.filter(external_id=text).first():
            found |= Q(user=person)
        with suppress(ValueError):
            found |= Q(id=UUID(text))
        return queryset.filter(found), False

    def describe(self, request: HttpRequest, row: MemoryRecord) -> dict[str, Any]:
        actor = actor_of(request)
        traces, older_traces = traces_serving(actor, row)
        successor_id = row.superseded_by_id
        involved = Q(memory=row) | Q(existing=row)
        return {
            "record": row,
            "actions": actions_on(actor, row),
            "correction": CorrectionForm(row),
            "excerpts": excerpts_of(actor, row, quotes=5, around=2),
            "versions": versions_of(row),
            "earlier_values": earlier_values(actor, row),
            "successor": visible_memories(actor).filter(id=successor_id).first() if successor_id else None,
            "parents": parents_of(actor, row)[:PANEL_ROWS],
            "dependants": dependants_of(actor, row)[:PANEL_ROWS],
            "traces": traces,
            "older_traces": older_traces,
            "open_items": actor.visible(open_conflicts()).filter(involved).order_by("id")[:SHOWN],
            "decisions": actor.visible(Conflict.objects.exclude(resolved_at=None))
            .filter(memory=row)
            .order_by("-id")[:SHOWN],
            "events": visible_events(actor).filter(target_id=row.id)[:SHOWN],
        }

    def decide_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        record, actor = self.row_or_404(request, object_id), actor_of(request)
        actor.require(Scope.WRITE)
        decision = request.POST.get("decision", "")
        correcting = decision == "correct" and not why_not(actor, record, decision)
        form = CorrectionForm(record, request.POST if correcting else None)
        if correcting and not form.is_valid():
            return self.row_page(request, record, correction=form)
        try:
            self.apply(actor, record, decision, **({"fields": form.corrections()} if correcting else {}))
            messages.success(request, ACTIONS[decision].done)
        except Refusal as refusal:
            messages.error(request, refusal.detail)
            if correcting:
                return self.row_page(request, record, correction=form)
        return redirect("admin:memories_memoryrecord_change", record.id)

    def bulk_choices(self, actor: Actor) -> dict[str, Any]:
        return {name: action.label for name, action in ACTIONS.items() if name != "correct" and actor.can(action.scope)}

    def apply(self, actor: Actor, row: MemoryRecord, decision: str, **arguments: Any) -> None:
        if reason := why_not(actor, row, decision):
            raise WrongState(reason)
        ACTIONS[decision].service(actor=actor, memory_id=row.id, **arguments)

    def memory_of(self, row: MemoryRecord) -> MemoryRecord:
        return row

    @display(description=_("memory"))
    def summary(self, record: MemoryRecord) -> str:
        return stored_text(excerpt(record))

    @display(description=_("status"), label=STATUS_COLOURS)
    def state(self, record: MemoryRecord) -> tuple[Status, str]:
        status = status_of(record)
        return status, str(status.label)

    @display(description=_("confidence"))
    def sureness(self, record: MemoryRecord) -> str:
        return f"{record.confidence:.2f}"
