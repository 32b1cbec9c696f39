from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from tenants.admin.access import actor_of
from tenants.admin.base import manages_tenant
from tenants.admin.editing import form_page, posted, saved
from tenants.admin.forms import TenantPolicyForm
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site
from tenants.services.policy import managed_tenant, set_tenant_policy

TITLE = _("Tenant policy")


def tenant_policy(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    form = TenantPolicyForm(posted(request), instance=managed_tenant(actor=actor))

    def submit(values: dict[str, Any]) -> HttpResponse:
        if changes := form.changes():
            set_tenant_policy(actor=actor, **changes)
        return saved(request, request.path)

    note = _("These hold for the whole tenant. Each namespace has a policy of its own too.")
    return form_page(request, form, title=TITLE, note=note, button=_("Save"), submit=submit)


site.add_page(
    "policy/", tenant_policy, name="policy", title=TITLE, menu=Menu(Section.SETTINGS, 5, "tune"), admits=manages_tenant
)
