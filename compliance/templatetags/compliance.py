"""Compliance controls on the pages of other apps, which cannot import this one.

The theme loads every tag library while it is itself being imported, so this one must import no page.
"""

from typing import Any

from django import template
from django.db.models import Model
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from compliance.buttons import may_erase, may_export, passes
from memories.models import JobStatus, Operation
from memories.services.opting_out import opt_out_of, require_opt_out_rights
from tenants.admin.access import actor_of
from tenants.models import EndUser
from tenants.services.holds import legal_hold_of

TONES: dict[str, str] = {JobStatus.COMPLETED: "active", JobStatus.PENDING: "pending", JobStatus.FAILED: "rejected"}

register = template.Library()


@register.inclusion_tag("admin/compliance/person_controls.html", takes_context=True)
def person_controls(context: template.RequestContext, person: EndUser) -> dict[str, Any]:
    actor = actor_of(context.request)
    opted_out = opt_out_of(actor=actor, user_id=person.external_id or "")
    return {
        "person": person,
        "may_export": may_export(actor),
        "may_erase": may_erase(actor),
        "tenant_held": may_erase(actor) and legal_hold_of(actor=actor, user_id=None),
        "opted_out": opted_out,
        "may_switch_opt_out": passes(lambda: require_opt_out_rights(actor, opted_out=not opted_out)),
    }


@register.inclusion_tag("admin/compliance/erase_button.html", takes_context=True)
def erase_button(context: template.RequestContext, row: Model) -> dict[str, Any]:
    url = reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_erase", args=[row.pk])
    return {"url": url if may_erase(actor_of(context.request)) else None}


@register.filter
def operation_badge(operation: Operation) -> SafeString:
    return format_html('<span class="pill is-{}">{}</span>', TONES[operation.status], JobStatus(operation.status).label)
