import json

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from memories.admin.owned import OwnedAdmin
from memories.models import Message, Session
from tenants.actors import Actor
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import Panel, page_of, stored_text
from tenants.admin.site import site


@admin.register(Session, site=site)
class SessionAdmin(OwnedAdmin):
    menu = Menu(Section.MEMORY, 40, "forum")
    list_display = ("external_id", "person", "namespace", "agent_id", "next_position", "last_active_at")
    list_filter = ("namespace",)
    fields = (*list_display, "created_at", "closed_at")

    def visible(self, actor: Actor) -> QuerySet[Session]:
        return actor.visible(Session.objects.all())

    def panels(self, request: HttpRequest, row: Session) -> list[Panel]:
        page = page_of(request, row.messages.order_by("position"))
        rows = [[_speaker(message), stored_text(_words(message)), message.created_at] for message in page]
        return [Panel(_("Messages"), [_("Speaker"), _("Content"), _("Sent")], rows, page)]


def _speaker(message: Message) -> str:
    return f"{message.get_role_display()} ({message.name})" if message.name else message.get_role_display()


def _words(message: Message) -> str:
    calls = [json.dumps(call, ensure_ascii=False) for call in message.tool_calls]
    return "\n".join(filter(None, [message.content, *calls]))
