from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from memories.admin.owned import OwnedAdmin
from memories.admin.statements import EXCERPT_LENGTH
from memories.admin.trace_page import describe_trace
from memories.models import Trace
from memories.retrieval.activity import PLAYGROUND, visible_traces
from memories.retrieval.statistics import BY_AGENTS, HIT_SCORE, history_heavy
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import stored_text
from tenants.admin.site import site


class FindingFilter(admin.SimpleListFilter):
    """The reads behind the dashboard's figures."""

    title = _("finding")
    parameter_name = "finding"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("miss", _("No good match")), ("history", _("Mostly history")), (PLAYGROUND, _("Playground"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "miss":
            return queryset.filter(BY_AGENTS).exclude(top_score__gte=HIT_SCORE)
        if self.value() == "history":
            return queryset.filter(BY_AGENTS, history_heavy())
        return queryset.filter(options__has_key=PLAYGROUND) if self.value() == PLAYGROUND else queryset


@admin.register(Trace, site=site)
class TraceAdmin(OwnedAdmin):
    menu = Menu(Section.ACTIVITY, 20, "manage_search")
    list_display = ("created_at", "person", "kind", "question", "best_score", "duration", "actor_name")
    list_filter = ("kind", FindingFilter)
    fields = ("kind",)
    change_form_template = "admin/activity/trace.html"

    def visible(self, actor: Actor) -> QuerySet[Trace]:
        return visible_traces(actor)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer("served", "left_out", "prompt")

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        trace = context["original"]
        trace.refresh_from_db(fields=["served", "left_out", "prompt"])
        context |= describe_trace(actor_of(request), trace)
        context |= {"person": self.person(trace), "crumb": trace.get_kind_display()}
        return super().render_change_form(request, context, *args, **kwargs)

    @display(description=_("query"))
    def question(self, trace: Trace) -> str:
        return stored_text(Truncator(trace.query).chars(EXCERPT_LENGTH))

    @display(description=_("best score"))
    def best_score(self, trace: Trace) -> str:
        return "-" if trace.top_score is None else f"{trace.top_score:.2f}"

    @display(description=_("milliseconds"))
    def duration(self, trace: Trace) -> int:
        return round(trace.duration_ms)
