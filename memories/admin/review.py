import copy
from typing import Any
from urllib.parse import urlencode

from django.contrib import admin, messages
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from memories.admin.correction_form import CorrectionForm
from memories.admin.filters import PersonFilter, StateFilter
from memories.admin.labels import reason_label, resolution_label
from memories.admin.moderation import DecidingAdmin
from memories.admin.review_choices import CHOICES, choices_for, why_settled
from memories.admin.review_sides import sides_of
from memories.admin.statements import excerpt
from memories.models import Conflict, MemoryRecord
from memories.services.review import Action, resolve_conflict
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import stored_text
from tenants.admin.site import site
from tenants.errors import Refusal, WrongState
from tenants.rights import Scope

# Django's own name for a list's filters, in the links to its rows.
LIST_FILTERS = "_changelist_filters"
LONGEST_COMMENT = 2000


@admin.register(Conflict, site=site)
class ReviewAdmin(DecidingAdmin):
    menu = Menu(Section.MEMORY, 10, "rule")
    ordering = ("id",)
    list_display = ("summary", "why", "person", "namespace", "category", "created_at")
    list_filter = (StateFilter, PersonFilter, "type", "namespace")
    change_list_template = "admin/moderation/queue.html"
    row_template = "admin/moderation/review.html"

    def visible(self, actor: Actor) -> QuerySet[Conflict]:
        return actor.visible(Conflict.objects.select_related("memory"))

    def get_ordering(self, request: HttpRequest) -> Any:
        return ("-id",) if _shows_resolved(request) else self.ordering

    def get_list_display(self, request: HttpRequest) -> Any:
        if _shows_resolved(request):
            return ("summary", "person", "namespace", "category", "resolution", "resolved_by", "resolved_at")
        return self.list_display

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {} if _shows_resolved(request) else super().get_actions(request)

    def describe(self, request: HttpRequest, row: Conflict) -> dict[str, Any]:
        actor, queue = actor_of(request), self._queue(request)
        earlier = queue.queryset.filter(id__lt=row.id).last()
        following = _following(queue.queryset, row)
        return {
            "item": row,
            "reason": reason_label(row.reason),
            "settled": why_settled(row),
            "sides": sides_of(actor, row),
            "choices": choices_for(actor, row),
            "correction": CorrectionForm(row.memory),
            "longest_comment": LONGEST_COMMENT,
            "waiting": queue.result_count,
            "list_url": _list_url(request),
            "decide_url": _item_url(request, row, "decide"),
            "previous_url": earlier and _item_url(request, earlier),
            "next_url": following and _item_url(request, following),
        }

    def decide_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        item, actor = self.row_or_404(request, object_id), actor_of(request)
        actor.require(Scope.REVIEW)
        decision, comment = request.POST.get("decision", ""), request.POST.get("comment", "")[:LONGEST_COMMENT]
        correcting = decision == Action.CORRECT and not why_settled(item)
        form = CorrectionForm(item.memory, request.POST if correcting else None)
        if correcting and not form.is_valid():
            return self.row_page(request, item, correction=form, comment=comment)
        try:
            self.apply(actor, item, decision, form.corrections() if correcting else None, comment)
            messages.success(request, resolution_label(decision))
        except Refusal as refusal:
            item = self.row_or_404(request, object_id)
            if not (settled := why_settled(item)):
                messages.error(request, refusal.detail)
                return self.row_page(request, item, correction=form, comment=comment)
            messages.warning(request, _("Your decision was not applied. %(reason)s") % {"reason": settled})
        following = _following(self._queue(request).queryset, item)
        return redirect(_item_url(request, following) if following else _list_url(request))

    def bulk_choices(self, actor: Actor) -> dict[str, Any]:
        offered = CHOICES.items() if actor.can(Scope.REVIEW) else ()
        return {action: choice.label for action, choice in offered if action != Action.CORRECT}

    def apply(
        self, actor: Actor, row: Conflict, decision: str, fields: dict[str, Any] | None = None, comment: str = ""
    ) -> None:
        if decision not in {choice.action for choice in choices_for(actor, row)}:
            raise WrongState(why_settled(row) or str(_("This item does not allow that.")))
        resolve_conflict(actor=actor, conflict_id=row.id, action=decision, fields=fields, comment=comment)

    def memory_of(self, row: Conflict) -> MemoryRecord:
        return row.memory

    def _queue(self, request: HttpRequest) -> Any:
        """The open items, under the filters of the list that the operator came from."""
        filters = QueryDict(request.GET.get(LIST_FILTERS, ""), mutable=True)
        for name in ("p", "o", StateFilter.parameter_name):
            filters.pop(name, None)
        listing = copy.copy(request)
        listing.GET = filters  # type: ignore[assignment]
        try:
            return self.get_changelist_instance(listing)
        except IncorrectLookupParameters:
            raise BadRequest("The filters of the queue are not valid.") from None

    @display(description=_("memory"))
    def summary(self, item: Conflict) -> str:
        return stored_text(excerpt(item.memory))

    @display(description=_("reason"))
    def why(self, item: Conflict) -> str:
        return reason_label(item.reason)

    @display(description=_("type"), label=True)
    def category(self, item: Conflict) -> str:
        return item.get_type_display()

    @display(description=_("resolution"))
    def resolution(self, item: Conflict) -> str:
        return resolution_label(item.action)


def _shows_resolved(request: HttpRequest) -> bool:
    return request.GET.get(StateFilter.parameter_name) == "resolved"


def _following(queue: QuerySet[Conflict], item: Conflict) -> Conflict | None:
    """After the last item come those that were skipped."""
    return queue.filter(id__gt=item.id).first() or queue.exclude(id=item.id).first()


def _item_url(request: HttpRequest, item: Conflict, page: str = "change") -> str:
    url, filters = reverse(f"admin:memories_conflict_{page}", args=[item.id]), request.GET.get(LIST_FILTERS)
    return f"{url}?{urlencode({LIST_FILTERS: filters})}" if filters else url


def _list_url(request: HttpRequest) -> str:
    filters = QueryDict(request.GET.get(LIST_FILTERS, ""), mutable=True)
    filters.pop("p", None)  # the queue has shrunk, so that page may be gone
    return f"{reverse('admin:memories_conflict_changelist')}?{filters.urlencode()}".removesuffix("?")
