"""The controls on a person's page."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from compliance.admin.erasing import row_or_404
from compliance.export.requesting import request_export
from memories.services.opting_out import set_opt_out
from tenants.admin.access import actor_of
from tenants.admin.editing import saved
from tenants.admin.site import site
from tenants.errors import Invalid
from tenants.models import EndUser
from tenants.services.holds import set_legal_hold


def switched_on(request: HttpRequest) -> bool:
    """A button names the state that it wants, so pressing it twice, or on a stale page, undoes nothing."""
    if request.POST.get("switch") not in {"on", "off"}:
        raise Invalid("The switch must be 'on' or 'off'.")
    return request.POST["switch"] == "on"


@require_POST
def export(request: HttpRequest, object_id: UUID) -> HttpResponse:
    person = row_or_404(request, EndUser, object_id)
    begun = request_export(actor=actor_of(request), user_id=person.external_id)
    return redirect("admin:compliance_export_change", begun.id)


@require_POST
def hold(request: HttpRequest, object_id: UUID) -> HttpResponse:
    person = row_or_404(request, EndUser, object_id)
    set_legal_hold(actor=actor_of(request), user_id=person.external_id, held=switched_on(request))
    return saved(request, reverse("admin:tenants_enduser_change", args=[object_id]))


@require_POST
def opt_out(request: HttpRequest, object_id: UUID) -> HttpResponse:
    person = row_or_404(request, EndUser, object_id)
    set_opt_out(actor=actor_of(request), user_id=person.external_id, opted_out=switched_on(request))
    return saved(request, reverse("admin:tenants_enduser_change", args=[object_id]))


site.add_view("tenants/enduser/<uuid:object_id>/export/", export, name="tenants_enduser_export")
site.add_view("tenants/enduser/<uuid:object_id>/legal-hold/", hold, name="tenants_enduser_hold")
site.add_view("tenants/enduser/<uuid:object_id>/opt-out/", opt_out, name="tenants_enduser_opt_out")
