"""The base of the pages on which operators read and decide: a page of its own for each row, and actions in bulk."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import path
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST
from django_stubs_ext import StrOrPromise

from memories.admin.owned import OwnedAdmin
from memories.admin.statements import excerpt
from memories.models import MemoryRecord
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.base import TenantModelAdmin
from tenants.errors import Refusal
from tenants.services.owners import lock_owners

DELETE = "delete"
MOST_AT_ONCE = 200
SKIPS_NAMED = 10


class RowPageAdmin(TenantModelAdmin):
    """Shows a row on a page of its own making, in place of a read-only form."""

    row_template: str

    def describe(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        raise NotImplementedError

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if request.method == "POST":
            raise PermissionDenied
        return self.row_page(request, self.row_or_404(request, object_id))

    def row_page(self, request: HttpRequest, row: Any, **overrides: Any) -> HttpResponse:
        return self.render(request, self.row_template, {**self.describe(request, row), **overrides})

    def render(self, request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
        frame = {**self.admin_site.each_context(request), "opts": self.opts, "title": capfirst(self.opts.verbose_name)}
        return TemplateResponse(request, template, {**frame, **context})


class DecidingAdmin(RowPageAdmin, OwnedAdmin):
    """A subclass decides on one row in `decide_view`, and on each of many in `apply`."""

    list_disable_select_all = True

    def decide_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        raise NotImplementedError

    def bulk_choices(self, actor: Actor) -> Mapping[str, StrOrPromise]:
        raise NotImplementedError

    def apply(self, actor: Actor, row: Any, decision: str) -> None:
        """Raises a `Refusal` that says why, if this row cannot take the decision."""
        raise NotImplementedError

    def memory_of(self, row: Any) -> MemoryRecord:
        raise NotImplementedError

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(require_POST(self.decide_view))
        name = f"{self.opts.app_label}_{self.opts.model_name}_decide"
        return [path("<path:object_id>/decide/", view, name=name), *super().get_urls()]

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        choices = self.bulk_choices(actor_of(request))
        return {str(name): (self.response_action, str(name), label) for name, label in choices.items()}

    def response_action(self, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse:
        """It acts on the ticked rows, not on `queryset`: one that has left the list since must be reported."""
        decision, ids = request.POST.get("action", ""), _ticked(request)
        if decision not in self.get_actions(request):
            messages.warning(request, _("Choose an action."))
        elif len(ids) > MOST_AT_ONCE:
            messages.warning(request, _("Choose at most %(count)d at a time.") % {"count": MOST_AT_ONCE})
        else:
            rows = list(self.get_queryset(request).filter(id__in=ids).order_by("user_id", "id"))
            if decision == DELETE and "confirmed" not in request.POST:
                doomed = [(row.id, self.memory_of(row)) for row in rows]
                return self.render(request, "admin/moderation/confirm_deletion.html", {"doomed": doomed})
            self._apply_to_each(request, rows, decision, missing=len(ids) - len(rows))
        return redirect(request.get_full_path())

    def _apply_to_each(self, request: HttpRequest, rows: list[Any], decision: str, *, missing: int) -> None:
        skips = [_("One no longer exists.")] * missing
        done = 0
        lock_owners({row.user_id for row in rows})
        for row in rows:
            try:
                self.apply(actor_of(request), row, decision)
                done += 1
            except Refusal as refusal:
                record = self.memory_of(row)
                record.refresh_from_db(fields=["content"])  # an earlier row's decision may have deleted it
                skips.append(f"“{excerpt(record)}” {refusal.detail}")
        if done:
            messages.success(request, ngettext("Done for %d item.", "Done for %d items.", done) % done)
        if skips:
            summary = ngettext("Skipped %d item:", "Skipped %d items:", len(skips)) % len(skips)
            unnamed = ["…"] if len(skips) > SKIPS_NAMED else []
            messages.warning(request, " ".join([summary, *skips[:SKIPS_NAMED], *unnamed]))


def _ticked(request: HttpRequest) -> set[UUID]:
    ids = set()
    for text in request.POST.getlist(ACTION_CHECKBOX_NAME):
        with suppress(ValueError):
            ids.add(UUID(text))
    return ids
