from typing import Any

from django.contrib import admin
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from memories.admin.moderation import RowPageAdmin
from memories.models import MemoryRecord, Session, Status, has_status
from memories.retrieval.conflicts import review_queue
from memories.retrieval.records import visible_memories, with_review_flags
from memories.retrieval.state import visible_sessions
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.history import visible_events
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import page_of
from tenants.admin.site import site
from tenants.models import AuditEvent, EndUser

TIMELINE_EVENTS = 30
LATEST_SESSIONS = 10


@admin.register(EndUser, site=site)
class PersonAdmin(RowPageAdmin):
    menu = Menu(Section.MEMORY, 30, "person")
    list_display = ("external_id", "believed", "waiting", "created_at")
    search_fields = ("external_id",)
    search_help_text = _("Start of a user id")
    row_template = "admin/moderation/person.html"

    def visible(self, actor: Actor) -> QuerySet[EndUser]:
        people = EndUser.objects.filter(erased_at=None)
        if actor.namespace_ids is None:
            return people
        # That a person exists is itself something that a namespace knows.
        theirs = {"user": OuterRef("id"), "namespace__in": actor.namespace_ids}
        return people.filter(Exists(MemoryRecord.objects.filter(**theirs)) | Exists(Session.objects.filter(**theirs)))

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        # Django would split an id at its spaces.
        return (queryset.filter(external_id__startswith=search_term) if search_term else queryset), False

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Counts are made for one page of people, after paging, so that skipped rows cost nothing."""
        listing, actor = super().get_changelist_instance(request), actor_of(request)
        people = list(listing.result_list)
        believed, waiting = _count_by_person(_believed(actor), people), _count_by_person(review_queue(actor), people)
        for person in people:
            person.believed_count, person.waiting_count = believed.get(person.id, 0), waiting.get(person.id, 0)
        return listing

    def describe(self, request: HttpRequest, row: EndUser) -> dict[str, Any]:
        actor = actor_of(request)
        believed = with_review_flags(_believed(actor).filter(user=row)).select_related("namespace")
        sessions = visible_sessions(actor).filter(user=row)
        return {
            "person": row,
            "believed": page_of(request, believed.order_by("-safety", "-pinned", "-id")),
            "waiting": review_queue(actor).filter(user=row).count(),
            "timeline": _timeline(actor, row),
            "sessions": sessions.order_by("-last_active_at")[:LATEST_SESSIONS],
            "session_count": sessions.count(),
        }

    @display(description=_("believed now"))
    def believed(self, person: Any) -> int:
        return person.believed_count

    @display(description=_("waiting for review"))
    def waiting(self, person: Any) -> int:
        return person.waiting_count


def _believed(actor: Actor) -> QuerySet[MemoryRecord]:
    return visible_memories(actor).filter(has_status(Status.ACTIVE, timezone.now()))


def _count_by_person(rows: QuerySet[Any], people: list[EndUser]) -> dict[Any, int]:
    return dict(rows.filter(user__in=people).order_by().values_list("user").annotate(Count("id")))


def _timeline(actor: Actor, person: EndUser) -> list[tuple[AuditEvent, MemoryRecord]]:
    """An event names no person, but the latest ones belong to the memories that were changed last."""
    changed = visible_memories(actor).filter(user=person).order_by("-updated_at", "-id")[:TIMELINE_EVENTS]
    records = {record.id: record for record in changed}
    events = visible_events(actor).filter(target_id__in=records)[:TIMELINE_EVENTS]
    return [(event, records[event.target_id]) for event in events]
