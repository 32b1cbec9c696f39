from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from memories.admin.conversation import turns_of
from memories.admin.moderation import RowPageAdmin
from memories.admin.owned import OwnedAdmin
from memories.models import Session, Status
from memories.retrieval.records import visible_memories
from memories.retrieval.state import working_state
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import PANEL_ROWS
from tenants.admin.site import site

LATEST_MEMORIES = 20


@admin.register(Session, site=site)
class SessionAdmin(RowPageAdmin, OwnedAdmin):
    menu = Menu(Section.MEMORY, 40, "forum")
    list_display = ("external_id", "person", "namespace", "agent_id", "next_position", "last_active_at")
    list_filter = ("namespace",)
    search_help_text = _("Exact user id or session id")
    row_template = "admin/moderation/session.html"

    def visible(self, actor: Actor) -> QuerySet[Session]:
        return actor.visible(Session.objects.all())

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        theirs, _duplicates = super().get_search_results(request, queryset, search_term)
        return (theirs | queryset.filter(external_id=search_term) if search_term else queryset), False

    def describe(self, request: HttpRequest, row: Session) -> dict[str, Any]:
        page = Paginator(row.messages.order_by("position"), PANEL_ROWS).get_page(_page_number(request, row))
        learned = visible_memories(actor_of(request)).filter(session=row).exclude(status=Status.DELETED)
        return {
            "session": row,
            "page": page,
            "turns": turns_of(list(page)),
            "learned": learned.order_by("-id")[:LATEST_MEMORIES],
            "state": working_state(row),
        }


def _page_number(request: HttpRequest, session: Session) -> int | str | None:
    """`at` asks for the page that holds a position. Retention drops old messages, so those before it are counted."""
    at = request.GET.get("at", "")[:9]
    if "page" in request.GET or not at.isdecimal():
        return request.GET.get("page")
    return session.messages.filter(position__lt=int(at)).count() // PANEL_ROWS + 1
