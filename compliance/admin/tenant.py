"""Export, legal hold and erasure of the whole tenant."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from compliance.admin.erasing import confirm_erasure
from compliance.admin.erasures import receipt_of
from compliance.admin.operations import following
from compliance.admin.people import switched_on
from compliance.buttons import may_erase, may_export, passes
from compliance.erasure.targets import find_target
from compliance.export.requesting import request_export
from compliance.models import Erasure
from tenants.admin.access import actor_of
from tenants.admin.editing import saved
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site
from tenants.models import EndUser, Tenant
from tenants.scope import tenant_scope
from tenants.services.holds import set_legal_hold

TITLE = gettext_lazy("Whole tenant")
LAST_ERASURE = "tenant_erasure"
HELD_PEOPLE_SHOWN = 100


def _tenant(request: HttpRequest) -> Tenant:
    return Tenant.objects.get(id=actor_of(request).tenant_id)


def overview(request: HttpRequest) -> HttpResponse:
    actor, tenant = actor_of(request), _tenant(request)
    context = {
        "title": TITLE,
        "tenant": tenant,
        "may_export": may_export(actor),
        "may_hold": may_erase(actor),
        "may_erase": passes(lambda: find_target(actor, tenant=tenant.slug)),
        "held_people": EndUser.objects.filter(legal_hold=True).order_by("external_id")[:HELD_PEOPLE_SHOWN],
    }
    return site.render(request, "admin/compliance/tenant.html", context)


@require_POST
def export(request: HttpRequest) -> HttpResponse:
    begun = request_export(actor=actor_of(request), tenant=_tenant(request).slug)
    return redirect("admin:compliance_export_change", begun.id)


@require_POST
def hold(request: HttpRequest) -> HttpResponse:
    set_legal_hold(actor=actor_of(request), user_id=None, held=switched_on(request))
    return saved(request, reverse("admin:whole_tenant"))


def erase(request: HttpRequest) -> HttpResponse:
    def open_receipt(erasure: Erasure) -> HttpResponse:
        request.session[LAST_ERASURE] = [str(erasure.tenant_id), str(erasure.id)]
        return redirect("admin:tenant_receipt")

    slug = _tenant(request).slug
    return confirm_erasure(
        request,
        find_target(actor_of(request), tenant=slug),
        phrase=slug,
        then=open_receipt,
        title=_("Erase the whole tenant?"),
        name=slug,
        note=_("Everything goes, keys and members included. You lose your own access, and are shown the receipt."),
        cancel=reverse("admin:whole_tenant"),
    )


def receipt(request: HttpRequest) -> HttpResponse:
    """The membership went with the tenant, so the sign-in that asked for the erasure is what admits its owner."""
    if not request.user.is_active or LAST_ERASURE not in request.session:
        return redirect("admin:login")
    tenant_id, erasure_id = map(UUID, request.session[LAST_ERASURE])
    with tenant_scope(tenant_id):
        erasure = get_object_or_404(Erasure.objects.select_related("job", "tenant"), id=erasure_id)
        context = {**site.each_context(request), **receipt_of(request, erasure), "title": _("Receipt"), "alone": True}
        page = render_to_string("admin/compliance/tenant_receipt.html", context, request)
    return following(erasure, HttpResponse(page))


site.add_page(
    "whole-tenant/",
    overview,
    name="whole_tenant",
    title=TITLE,
    menu=Menu(Section.COMPLIANCE, 40, "domain"),
    admits=lambda actor: may_export(actor) or may_erase(actor),
)
site.add_view("whole-tenant/export/", export, name="tenant_export")
site.add_view("whole-tenant/legal-hold/", hold, name="tenant_hold")
site.add_view("whole-tenant/erase/", erase, name="tenant_erase")
site.add_unscoped_view("whole-tenant/receipt/", receipt, name="tenant_receipt")
