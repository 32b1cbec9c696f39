"""The form that previews a file or starts its import."""

from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget

from compliance.admin.labels import labelled
from compliance.buttons import may_import
from compliance.importing.readers.shapes import FORMATS, MOST_BYTES, Options
from compliance.importing.requesting import preview_import, start_import
from tenants.admin.access import actor_of
from tenants.admin.editing import posted
from tenants.admin.forms import IdentifierField
from tenants.admin.panels import PANEL_ROWS
from tenants.admin.site import site
from tenants.errors import Refusal

DETECT = ("", _("Detect"))


class UploadForm(forms.Form):
    file = forms.FileField(label=_("File"))
    format = forms.ChoiceField(
        label=_("Format"),
        choices=[DETECT, *((name, name) for name in FORMATS)],
        required=False,
        widget=UnfoldAdminSelectWidget,
    )
    date_order = forms.ChoiceField(
        label=_("01/02/2024 means"),
        choices=[DETECT, ("day_first", _("1 February")), ("month_first", _("2 January"))],
        required=False,
        widget=UnfoldAdminSelectWidget,
    )
    encoding = IdentifierField(label=_("Encoding"), help_text=_("Detected if empty."), max_length=32, required=False)
    user_id = IdentifierField(
        label=_("Person"), help_text=_("For the rows that name none."), required=False, strip=False
    )
    namespace = IdentifierField(label=_("Namespace"), help_text=_("For the rows that name none."), required=False)

    def clean_file(self) -> UploadedFile:
        if self.cleaned_data["file"].size > MOST_BYTES:
            raise forms.ValidationError(_("This file is too large. Split it, or use the command line for an archive."))
        return self.cleaned_data["file"]

    def arguments(self) -> dict[str, Any]:
        options = {name: value or None for name, value in self.cleaned_data.items() if name != "file"}
        return {"file": self.cleaned_data["file"], "options": Options(**options)}


def upload(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    if not may_import(actor):
        raise PermissionDenied
    form = UploadForm(posted(request), request.FILES or None)
    context: dict[str, Any] = {"title": _("Import a file"), "form": form}
    if form.is_valid():
        try:
            if "start" in request.POST:
                return redirect("admin:compliance_import_change", start_import(actor=actor, **form.arguments()).id)
            context |= _shown(preview_import(actor=actor, **form.arguments()))
        except Refusal as refusal:
            form.add_error(refusal.field if refusal.field in form.fields else None, refusal.detail)
    return site.render(request, "admin/compliance/upload.html", context)


def _shown(report: dict[str, Any]) -> dict[str, Any]:
    own_columns = {"row", "user_id", "content"}
    return {
        "report": report,
        "counts": labelled(report["counts"]),
        "problems": report["problems"][:PANEL_ROWS],
        "more_problems": len(report["problems"][PANEL_ROWS:]),
        "sample": [
            (
                row,
                [
                    (name, value)
                    for name, value in row.items()
                    if name not in own_columns and value not in ([], {}, None)
                ],
            )
            for row in report["sample"]
        ],
    }


# An archive is imported within the request, in many transactions and with calls to the embedding model.
site.add_view("compliance/import/upload/", upload, name="import_upload", transaction=False)
