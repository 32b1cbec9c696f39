from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html_join
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold import widgets
from unfold.decorators import action, display
from unfold.enums import ActionVariant

from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.base import AccessAdmin
from tenants.admin.editing import form_page, posted, saved, secret_page
from tenants.admin.forms import IdentifierField
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import Panel, page_of
from tenants.admin.site import site
from tenants.errors import Invalid
from webhooks.addresses import UrlRefused
from webhooks.models import URL_LENGTH, Delivery, Endpoint, Event
from webhooks.services import endpoints


class EndpointForm(forms.Form):
    name = IdentifierField(label=_("Name"), max_length=100)
    url = IdentifierField(
        label=_("URL"), max_length=URL_LENGTH, help_text=_("It gets a signed POST for each event, with ids only.")
    )
    events = forms.MultipleChoiceField(
        label=capfirst(_("events")),
        choices=Event.choices,
        initial=Event.values,
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    )
    enabled = forms.BooleanField(
        label=capfirst(_("switched on")),
        help_text=_("Switching it off gives up the deliveries that wait."),
        required=False,
        initial=True,
        widget=widgets.UnfoldBooleanSwitchWidget,
    )


@contextmanager
def _translating_refusals() -> Iterator[None]:
    try:
        yield
    except UrlRefused as refusal:
        raise Invalid(str(refusal.failure.label), field=refusal.field) from None


def _row(delivery: Delivery) -> list[object]:
    outcome = [delivery.response_status, delivery.get_error_display()]
    return [
        delivery.created_at,
        delivery.event,
        delivery.get_status_display(),
        delivery.attempts,
        " · ".join(str(part) for part in outcome if part) or "-",
        delivery.owed.due_at if hasattr(delivery, "owed") else "-",
    ]


@admin.register(Endpoint, site=site)
class EndpointAdmin(AccessAdmin):
    menu = Menu(Section.SETTINGS, 25, "webhook")
    list_display = ("name", "url", "state", "created_at")
    fields = ("name", "url", "sent_when", "enabled", "created_at")
    actions_list = ("register",)
    actions_detail = ("edit", "test", "remove")

    def visible(self, actor: Actor) -> QuerySet[Endpoint]:
        return endpoints.visible_endpoints(actor)

    @display(description=_("events"))
    def sent_when(self, endpoint: Endpoint) -> str:
        return format_html_join("", "<div>{}</div>", ((Event(event).label,) for event in endpoint.events))

    @display(description=_("status"), label={"on": "success", "off": "warning"})
    def state(self, endpoint: Endpoint) -> tuple[str, str]:
        return ("on", capfirst(gettext("switched on"))) if endpoint.enabled else ("off", gettext("Switched off"))

    def panels(self, request: HttpRequest, row: Endpoint) -> list[Panel]:
        page = page_of(request, row.deliveries.select_related("owed").order_by("-id"))
        headers = [_("time"), _("Event type"), _("status"), _("attempts"), _("Last answer"), _("Next attempt")]
        rows = [_row(delivery) for delivery in page]
        return [Panel(_("Deliveries"), [capfirst(str(header)) for header in headers], rows, page)]

    @action(description=_("Add a webhook"), permissions=["view"], icon="add", variant=ActionVariant.PRIMARY)
    def register(self, request: HttpRequest) -> HttpResponse:
        @_translating_refusals()
        def submit(values: dict[str, Any]) -> HttpResponse:
            endpoint, secret = endpoints.create_endpoint(actor=actor_of(request), **values)
            shown = {gettext("Signing secret"): secret}
            return secret_page(request, title=endpoint.name, values=shown, back=self.url_of(endpoint))

        form, title = EndpointForm(posted(request)), _("Add a webhook")
        return form_page(request, form, title=title, button=title, cancel=self.url_of(), submit=submit)

    @action(description=_("Change"), permissions=["view"], icon="edit")
    def edit(self, request: HttpRequest, object_id: str) -> HttpResponse:
        endpoint = self.row_or_404(request, object_id)
        form = EndpointForm(posted(request), initial=vars(endpoint))

        @_translating_refusals()
        def submit(values: dict[str, Any]) -> HttpResponse:
            # Only what changed, so that a webhook whose host is gone can still be switched off.
            changes = {name: values[name] for name in form.changed_data}
            endpoints.change_endpoint(actor=actor_of(request), endpoint_id=endpoint.id, **changes)
            return saved(request, self.url_of(endpoint))

        return form_page(
            request, form, title=endpoint.name, button=_("Save"), cancel=self.url_of(endpoint), submit=submit
        )

    def has_test_permission(self, request: HttpRequest, object_id: str) -> bool:
        return self.row_or_404(request, object_id).enabled

    @action(description=_("Send a test"), permissions=["test"], icon="send")
    def test(self, request: HttpRequest, object_id: str) -> HttpResponse:
        endpoint = self.row_or_404(request, object_id)

        def submit(values: dict[str, Any]) -> HttpResponse:
            endpoints.send_test(actor=actor_of(request), endpoint_id=endpoint.id)
            return saved(request, self.url_of(endpoint), gettext("The test is on its way. Reload to see the answer."))

        return form_page(
            request,
            forms.Form(posted(request)),
            title=gettext("Send a test to “%(name)s”?") % {"name": endpoint.name},
            button=_("Send a test"),
            cancel=self.url_of(endpoint),
            submit=submit,
        )

    @action(description=_("Delete"), permissions=["view"], icon="delete", variant=ActionVariant.DANGER)
    def remove(self, request: HttpRequest, object_id: str) -> HttpResponse:
        endpoint = self.row_or_404(request, object_id)

        def submit(values: dict[str, Any]) -> HttpResponse:
            endpoints.delete_endpoint(actor=actor_of(request), endpoint_id=endpoint.id)
            return saved(request, self.url_of(), gettext("The webhook is deleted."))

        return form_page(
            request,
            forms.Form(posted(request)),
            title=gettext("Delete the webhook “%(name)s”?") % {"name": endpoint.name},
            note=_("Its deliveries go with it, those that wait too. This cannot be undone."),
            button=_("Delete"),
            cancel=self.url_of(endpoint),
            submit=submit,
            dangerous=True,
        )
