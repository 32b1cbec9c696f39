from collections import Counter
from typing import Any

from django.apps import apps
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.decorators import display

from memories.admin.activity_labels import stages, verdict
from memories.admin.labels import outcome_label
from memories.admin.owned import OwnedAdmin
from memories.models import Job, JobKind, JobStatus
from memories.retrieval.activity import visible_jobs
from memories.retrieval.replay import replay
from memories.services.jobs import retry_job
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site
from tenants.rights import Scope

STATUS_COLOURS: dict[str, str] = {
    JobStatus.COMPLETED: "success",
    JobStatus.PENDING: "warning",
    JobStatus.FAILED: "danger",
}
MESSAGES_SHOWN = 50
RESULT_LENGTH = 45


@admin.register(Job, site=site)
class JobAdmin(OwnedAdmin):
    menu = Menu(Section.ACTIVITY, 10, "manufacturing")
    list_display = ("created_at", "person", "namespace", "kind", "state", "result", "actor_name")
    list_filter = ("status", "kind", "namespace")
    fields = ("kind",)
    change_form_template = "admin/activity/job.html"

    def visible(self, actor: Actor) -> QuerySet[Job]:
        return visible_jobs(actor)

    def get_urls(self) -> list[Any]:
        retry = self.admin_site.admin_view(require_POST(self.retry))
        return [path("<path:object_id>/retry/", retry, name="memories_job_retry"), *super().get_urls()]

    def retry(self, request: HttpRequest, object_id: str) -> HttpResponse:
        job = retry_job(actor=actor_of(request), job_id=self.row_or_404(request, object_id).id)
        messages.success(request, _("The job will run again."))
        if "from_dashboard" in request.POST:
            return redirect("admin:index")
        return redirect("admin:memories_job_change", job.id)

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        job, actor = context["original"], actor_of(request)
        sent = job.payload.get("message_ids", [])
        decisions = sorted(job.decisions, key=lambda decision: decision["outcome"] == "skipped")
        entries = [*map(_subject, decisions), *({"type": "turn", "id": id} for id in sent[:MESSAGES_SHOWN])]
        rows = replay(actor, entries)
        context |= {
            "job": job,
            "person": self.person(job),
            "operation": _operation_name(job),
            "colour": STATUS_COLOURS[job.status],
            "stages": stages(job.timings),
            "decisions": [
                {**vars(row), "verdict": verdict(row.entry["outcome"], row.entry["reason"])}
                for row in rows[: len(job.decisions)]
            ],
            "turns": rows[len(job.decisions) :],
            "more_turns": len(sent[MESSAGES_SHOWN:]),
            "may_retry": job.status == JobStatus.FAILED and actor.can(Scope.WRITE),
        }
        return super().render_change_form(request, context, *args, **kwargs)

    @display(description=_("person"))
    def person(self, row: Job) -> object:
        return "-" if row.kind == JobKind.OPERATION else super().person(row)

    @display(description=_("status"), label=STATUS_COLOURS)
    def state(self, job: Job) -> tuple[str, str]:
        return job.status, job.get_status_display()

    @display(description=_("result"))
    def result(self, job: Job) -> str:
        counts = Counter(decision["outcome"] for decision in job.decisions)
        summary = " · ".join(f"{outcome_label(code)} ({count})" for code, count in counts.items())
        return job.error or Truncator(summary).chars(RESULT_LENGTH) or _operation_name(job) or "-"


def _operation_name(job: Job) -> str:
    if job.kind != JobKind.OPERATION:
        return ""
    return capfirst(str(apps.get_model(job.payload["model"])._meta.verbose_name))


def _subject(decision: dict[str, Any]) -> dict[str, Any]:
    """A decision names the memory that it led to, or the words that it skipped."""
    if "message_id" in decision:
        return {**decision, "type": "message", "id": decision["message_id"]}
    return {**decision, "type": "memory", "id": decision.get("memory_id", "")}
