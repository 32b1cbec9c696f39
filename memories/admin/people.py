from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html_join
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from memories.admin.statements import STATEMENT_HEADERS, statement_cells
from memories.models import Conflict, Job, MemoryRecord, Session, Status, Trace, has_status
from memories.retrieval.records import visible_memories
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.base import TenantModelAdmin
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import Panel, page_of
from tenants.admin.site import site
from tenants.models import EndUser


@admin.register(EndUser, site=site)
class PersonAdmin(TenantModelAdmin):
    menu = Menu(Section.MEMORY, 30, "person")
    list_display = ("external_id", "created_at")
    search_fields = ("external_id__startswith",)
    search_help_text = _("Start of a user id")
    fields = ("external_id", "created_at", "related")

    def visible(self, actor: Actor) -> QuerySet[EndUser]:
        people = EndUser.objects.filter(erased_at=None)
        if actor.namespace_ids is None:
            return people
        # That a person exists is itself something that a namespace knows.
        theirs = {"user": OuterRef("id"), "namespace__in": actor.namespace_ids}
        return people.filter(Exists(MemoryRecord.objects.filter(**theirs)) | Exists(Session.objects.filter(**theirs)))

    def panels(self, request: HttpRequest, row: EndUser) -> list[Panel]:
        believed = visible_memories(actor_of(request)).filter(has_status(Status.ACTIVE, timezone.now()), user=row)
        page = page_of(request, believed.order_by("-id"))
        return [Panel(_("Believed now"), STATEMENT_HEADERS, [statement_cells(record) for record in page], page)]

    @display(description=_("see also"))
    def related(self, person: EndUser) -> str:
        lists = [
            (reverse(f"admin:memories_{meta.model_name}_changelist"), person.id, capfirst(meta.verbose_name_plural))
            for meta in (model._meta for model in (MemoryRecord, Session, Conflict, Job, Trace))
        ]
        return format_html_join(" · ", '<a class="text-link" href="{}?user={}">{}</a>', lists)
