"""History and recent actions come from the audit log. Django's own log has no tenant and outlives erasure."""

from collections.abc import Iterable

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from tenants.actors import Actor
from tenants.admin.audit_labels import action_label
from tenants.admin.panels import Panel, page_of
from tenants.models import AuditEvent

RECENT_ACTIONS = 10


def visible_events(actor: Actor) -> QuerySet[AuditEvent]:
    events = AuditEvent.objects.order_by("-id")
    return events if actor.namespace_ids is None else events.filter(namespace_id__in=actor.namespace_ids)


def history_of(request: HttpRequest, actor: Actor, target: Model) -> Panel:
    page = page_of(request, visible_events(actor).filter(target_id=target.pk))
    return Panel(_("History"), _headers(), _rows(page), page)


def recent_actions(actor: Actor) -> Panel:
    events = visible_events(actor).filter(account_id=actor.account_id)[:RECENT_ACTIONS]
    return Panel(_("Your recent actions"), _headers(), _rows(events))


def _headers() -> list[str]:
    return [_("Time"), _("Actor"), _("Action"), _("Details")]


def _rows(events: Iterable[AuditEvent]) -> list[list[object]]:
    return [
        [
            event.created_at,
            event.actor_name,
            action_label(event.action),
            ", ".join(f"{k}: {v}" for k, v in event.details.items()),
        ]
        for event in events
    ]
