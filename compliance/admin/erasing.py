"""The page before every erasure: what would go, why it may not, and a typed confirmation."""

from collections.abc import Callable
from typing import Any, cast
from uuid import UUID

from django import forms
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext
from unfold.widgets import UnfoldAdminTextInputWidget

from compliance.admin.labels import labelled
from compliance.erasure.requesting import preview, request_erasure
from compliance.erasure.targets import Target, find_target
from compliance.models import Erasure
from memories.admin.statements import excerpt
from memories.models import MemoryRecord, Session
from tenants.admin.access import actor_of
from tenants.admin.base import TenantModelAdmin
from tenants.admin.editing import posted
from tenants.admin.site import site
from tenants.models import EndUser


class ConfirmationForm(forms.Form):
    confirmation = forms.CharField(
        label=gettext_lazy("Confirmation"), widget=UnfoldAdminTextInputWidget({"autocomplete": "off"})
    )

    def __init__(self, data: Any, *, phrase: str) -> None:
        super().__init__(data)
        self.phrase = phrase.strip() or pgettext("typed to confirm", "erase")

    def clean_confirmation(self) -> None:
        if self.cleaned_data["confirmation"] != self.phrase:
            raise forms.ValidationError(_("This does not match, so nothing was erased."))


def row_or_404(request: HttpRequest, model: type[Model], object_id: UUID) -> Any:
    """As the row's own page would find it."""
    return cast(TenantModelAdmin, site.get_model_admin(model)).row_or_404(request, str(object_id))


def _open_receipt(erasure: Erasure) -> HttpResponse:
    return redirect("admin:compliance_erasure_change", erasure.id)


def confirm_erasure(
    request: HttpRequest,
    target: Target,
    *,
    phrase: str = "",
    then: Callable[[Erasure], HttpResponse] = _open_receipt,
    **wording: str,
) -> HttpResponse:
    """`wording` is the page's `title`, the `name` of what goes, a `note`, and the URL to `cancel` to."""
    form = ConfirmationForm(posted(request), phrase=phrase)
    if form.is_valid():
        return then(request_erasure(actor=actor_of(request), target=target))
    foreseen = preview(target)
    context = {"form": form, "counts": labelled(foreseen.counts), "blocked": foreseen.blocked, **wording}
    return site.render(request, "admin/compliance/erase.html", context)


def erase_person(request: HttpRequest, object_id: UUID) -> HttpResponse:
    name = row_or_404(request, EndUser, object_id).external_id
    return confirm_erasure(
        request,
        find_target(actor_of(request), user_id=name),
        phrase=name,
        title=_("Erase this person?"),
        name=name,
        note=_("All that is held about them goes, with their keys and the shared knowledge derived from it."),
        cancel=reverse("admin:tenants_enduser_change", args=[object_id]),
    )


def erase_session(request: HttpRequest, object_id: UUID) -> HttpResponse:
    session = row_or_404(request, Session, object_id)
    return confirm_erasure(
        request,
        find_target(actor_of(request), user_id=session.user.external_id, session_id=session.external_id),
        phrase=session.external_id,
        title=_("Erase this session?"),
        name=session.external_id,
        note=_("Its messages, state, summaries and traces go, with the memories that rest on it alone."),
        cancel=reverse("admin:memories_session_change", args=[object_id]),
    )


def erase_memory(request: HttpRequest, object_id: UUID) -> HttpResponse:
    record = row_or_404(request, MemoryRecord, object_id)
    return confirm_erasure(
        request,
        find_target(actor_of(request), memory_id=record.id),
        title=_("Erase this memory?"),
        name=excerpt(record),
        note=_("Every message that says or echoes it goes too, whole, and so do the memories derived from it."),
        cancel=reverse("admin:memories_memoryrecord_change", args=[object_id]),
    )


site.add_view("tenants/enduser/<uuid:object_id>/erase/", erase_person, name="tenants_enduser_erase")
site.add_view("memories/session/<uuid:object_id>/erase/", erase_session, name="memories_session_erase")
site.add_view("memories/memoryrecord/<uuid:object_id>/erase/", erase_memory, name="memories_memoryrecord_erase")
