from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from memories.admin.owned import OwnedAdmin
from memories.admin.statements import excerpt
from memories.models import Job, JobStatus
from memories.retrieval.activity import visible_jobs
from memories.retrieval.records import visible_memories
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import Panel, link_to, stored_text
from tenants.admin.site import site

STATUS_COLOURS = {JobStatus.COMPLETED: "success", JobStatus.PENDING: "warning", JobStatus.FAILED: "danger"}


@admin.register(Job, site=site)
class JobAdmin(OwnedAdmin):
    menu = Menu(Section.ACTIVITY, 10, "manufacturing")
    list_display = ("created_at", "person", "namespace", "kind", "state", "attempts", "actor_name")
    list_filter = ("status", "kind", "namespace")
    fields = (
        "person",
        "namespace",
        "kind",
        "status",
        "actor_name",
        "attempts",
        "error",
        "warnings",
        "timings",
        "created_at",
        "finished_at",
    )

    def visible(self, actor: Actor) -> QuerySet[Job]:
        return visible_jobs(actor)

    def panels(self, request: HttpRequest, row: Job) -> list[Panel]:
        ids = [decision["memory_id"] for decision in row.decisions if decision.get("memory_id")]
        records = visible_memories(actor_of(request)).filter(id__in=ids)
        links = {str(record.id): link_to(record, stored_text(excerpt(record))) for record in records}
        rows = [[d["outcome"], d["reason"], links.get(d.get("memory_id"), "")] for d in row.decisions]
        return [Panel(_("Decisions"), [_("Outcome"), _("Reason"), _("Memory")], rows)]

    @display(description=_("status"), label=STATUS_COLOURS)
    def state(self, job: Job) -> tuple[str, str]:
        return job.status, job.get_status_display()
