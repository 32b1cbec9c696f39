from django import template

from evaluation.services.access import may
from memories.models import Trace
from tenants.admin.access import actor_of
from tenants.rights import Scope

register = template.Library()


@register.simple_tag(takes_context=True)
def may_save_as_case(context: template.Context, trace: Trace) -> bool:
    return bool(trace.user_id and trace.query) and may(actor_of(context["request"]), Scope.REVIEW)
