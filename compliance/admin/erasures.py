from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action, display

from compliance.admin.labels import count_label
from compliance.admin.operations import OperationAdmin
from compliance.buttons import may_erase
from compliance.erasure.purging import scan
from compliance.erasure.receipts import visible_erasures
from compliance.erasure.targets import subject_of
from compliance.models import Erasure
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.editing import form_page, posted
from tenants.admin.forms import IdentifierField
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site


class LookUpForm(forms.Form):
    user_id = IdentifierField(label=_("Exact user id"), strip=False)


def receipt_of(request: HttpRequest, erasure: Erasure) -> dict[str, Any]:
    """With `scan` in the query, what remains is counted now, and not taken from the closing scan."""
    fresh = "scan" in request.GET and erasure.finished_at is not None
    remaining = scan(erasure) if fresh else erasure.remaining
    stores = [
        (count_label(name), erasure.counts.get(name, 0), remaining.get(name)) for name in erasure.counts | remaining
    ]
    return {
        "operation": erasure,
        "fresh": fresh,
        "remaining": sum(remaining.values()),
        "stores": sorted(stores, key=lambda store: (not store[2], not store[1], store[0])),
    }


@admin.register(Erasure, site=site)
class ErasureAdmin(OperationAdmin):
    menu = Menu(Section.COMPLIANCE, 20, "ink_eraser")
    list_display = ("created_at", "scope", "state", "erased", "requested_by")
    actions_list = ("look_up",)
    row_template = "admin/compliance/erasure.html"

    def admits(self, actor: Actor) -> bool:
        return may_erase(actor)

    def visible(self, actor: Actor) -> QuerySet[Erasure]:
        return visible_erasures(actor)

    def describe(self, request: HttpRequest, row: Erasure) -> dict[str, Any]:
        return receipt_of(request, row)

    @display(description=_("rows erased"))
    def erased(self, erasure: Erasure) -> int:
        return sum(erasure.counts.values())

    @action(description=_("Find a person's receipts"), permissions=["view"], icon="search")
    def look_up(self, request: HttpRequest) -> HttpResponse:
        """By POST, since a URL would leave the erased id in logs and in the browser's history."""
        title = _("Find a person's receipts")

        def submit(values: dict[str, Any]) -> HttpResponse:
            found = self.visible(actor_of(request)).filter(subject=subject_of(values["user_id"])).order_by("-id")
            return site.render(request, "admin/compliance/receipts.html", {"title": title, "found": found, **values})

        note = _("Receipts are kept under a keyed hash. The id that you type is not stored.")
        form = LookUpForm(posted(request))
        return form_page(request, form, title=title, note=note, button=_("Search"), cancel=self.url_of(), submit=submit)
