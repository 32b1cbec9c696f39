from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action, display
from unfold.enums import ActionVariant

from evaluation.admin.base import EvaluationAdmin
from evaluation.admin.forms import RunForm
from evaluation.admin.labels import MODES, STATUS_COLOURS
from evaluation.admin.run_page import describe_run, headline
from evaluation.measuring.checks import RunSettings
from evaluation.models import Run
from evaluation.services.access import visible_runs
from evaluation.services.runs import start_run
from memories.models import JobStatus
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.editing import form_page, posted
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site

SECONDS_BETWEEN_RELOADS = 3


@admin.register(Run, site=site)
class RunAdmin(EvaluationAdmin):
    menu = Menu(Section.ACTIVITY, 24, "fact_check")
    list_display = ("created_at", "data", "mode", "state", "result", "failed", "requested_by")
    fields = ("created_at",)
    actions_list = ("start",)
    change_form_template = "admin/evaluation/run.html"

    def visible(self, actor: Actor) -> QuerySet[Run]:
        return visible_runs(actor)

    def crumb(self, row: Run) -> str:
        return row.data_set.title

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        run = context["original"]
        response = super().render_change_form(request, context, *args, **kwargs)
        response.context_data |= {**describe_run(request, run), "state": self.state(run)[1]}
        response.context_data["colour"] = STATUS_COLOURS[run.status]
        if run.status == JobStatus.PENDING:
            response["Refresh"] = SECONDS_BETWEEN_RELOADS
        return response

    @display(description=_("data set"))
    def data(self, run: Run) -> str:
        return run.data_set.title

    @display(description=_("Search mode"))
    def mode(self, run: Run) -> object:
        return MODES[run.settings["mode"]]

    @display(description=_("status"), label=STATUS_COLOURS)
    def state(self, run: Run) -> tuple[str, str]:
        under_way = run.status == JobStatus.PENDING and run.total
        return run.status, f"{run.done} / {run.total}" if under_way else str(JobStatus(run.status).label)

    @display(description=_("Result"))
    def result(self, run: Run) -> str:
        return " ".join(headline(run.metrics)) if run.metrics else "-"

    @display(description=_("Failed cases"))
    def failed(self, run: Run) -> object:
        return run.report.get("failed", "-")

    @action(description=_("Run an evaluation"), permissions=["evaluate"], icon="add", variant=ActionVariant.PRIMARY)
    def start(self, request: HttpRequest) -> HttpResponse:
        def submit(values: dict[str, Any]) -> HttpResponse:
            name = values.pop("data_set")
            run = start_run(actor=actor_of(request), data_set=name, settings=RunSettings(**values))
            return redirect(self.url_of(run))

        return form_page(
            request,
            RunForm(posted(request), initial={"data_set": request.GET.get("data_set")}),
            title=_("Run an evaluation"),
            note=_("It works in a scratch tenant, and changes no real memory."),
            button=_("Start"),
            cancel=self.url_of(),
            submit=submit,
        )
