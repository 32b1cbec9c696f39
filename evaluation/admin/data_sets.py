from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.formats import localize
from django.utils.html import format_html
from django.utils.timezone import localtime
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action
from unfold.enums import ActionVariant

from evaluation.admin.base import EvaluationAdmin
from evaluation.admin.forms import ScheduleForm, UploadForm
from evaluation.admin.labels import MODES
from evaluation.admin.run_page import headline
from evaluation.measuring.checks import RunSettings
from evaluation.models import Case, DataSet, Origin
from evaluation.services.access import completed_runs, visible_cases, visible_data_sets
from evaluation.services.data_sets import delete_data_set, upload_data_set
from evaluation.services.schedules import set_schedule
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.editing import form_page, posted, saved
from tenants.admin.menu import Menu, Section
from tenants.admin.panels import Panel, link_to, page_of, stored_text
from tenants.admin.site import site

RUNS_SHOWN = 10
DAILY = 24


@admin.register(DataSet, site=site)
class DataSetAdmin(EvaluationAdmin):
    menu = Menu(Section.ACTIVITY, 26, "dataset")
    list_display = fields = ("name", "origin", "created_at", "every_hours", "next_run_at")
    actions_list = ("schedule_any", "upload")
    actions_detail = ("run", "schedule", "remove")

    def visible(self, actor: Actor) -> QuerySet[DataSet]:
        return visible_data_sets(actor)

    def crumb(self, row: DataSet) -> str:
        return row.title

    def panels(self, request: HttpRequest, row: DataSet) -> list[Panel]:
        runs = [
            [
                link_to(run, localize(localtime(run.created_at))),
                MODES[run.settings["mode"]],
                " ".join(headline(run.metrics)),
            ]
            for run in completed_runs(actor_of(request)).filter(data_set=row)[:RUNS_SHOWN]
        ]
        latest = Panel(_("Latest runs"), [_("Time"), _("Search mode"), _("Result")], runs)
        if row.origin != Origin.SAVED:
            return [latest]
        page = page_of(request, visible_cases(actor_of(request)).order_by("-id"))
        cases = [self._case_row(request, case) for case in page]
        return [Panel(_("Saved cases"), [_("Person"), _("Question"), _("Expected answer"), ""], cases, page), latest]

    def _case_row(self, request: HttpRequest, case: Case) -> list[object]:
        assert case.user
        delete = format_html(
            '<a class="text-link" href="{}?case={}">{}</a>', reverse("admin:delete_case"), case.id, _("Delete")
        )
        shown = delete if self.has_evaluate_permission(request) else ""
        return [link_to(case.user, case.user.external_id), stored_text(case.question), stored_text(case.answer), shown]

    @action(description=_("Upload a data set"), permissions=["evaluate"], icon="upload", variant=ActionVariant.PRIMARY)
    def upload(self, request: HttpRequest) -> HttpResponse:
        def submit(values: dict[str, Any]) -> HttpResponse:
            data_set = upload_data_set(actor=actor_of(request), name=values["name"], data=values["file"])
            return saved(request, self.url_of(data_set))

        return form_page(
            request,
            UploadForm(posted(request), request.FILES or None),
            title=_("Upload a data set"),
            note=_("JSON Lines, with one user on each line. Erasing a person does not change an uploaded file."),
            button=_("Upload"),
            cancel=self.url_of(),
            submit=submit,
        )

    @action(description=_("Run an evaluation"), permissions=["evaluate"], variant=ActionVariant.PRIMARY)
    def run(self, request: HttpRequest, object_id: str) -> HttpResponse:
        chosen = urlencode({"data_set": self.row_or_404(request, object_id).name})
        return redirect(f"{reverse('admin:evaluation_run_start')}?{chosen}")

    @action(description=_("Schedule"), permissions=["evaluate"], icon="schedule")
    def schedule(self, request: HttpRequest, object_id: str) -> HttpResponse:
        row = self.row_or_404(request, object_id)
        initial = {"data_set": row.name, "every_hours": row.every_hours, **row.scheduled_settings}
        return self._schedule_page(request, initial, cancel=self.url_of(row))

    @action(description=_("Schedule"), permissions=["evaluate"], icon="schedule", url_path="new-schedule")
    def schedule_any(self, request: HttpRequest) -> HttpResponse:
        """A built-in data set has no page before its first use."""
        return self._schedule_page(request, {"every_hours": DAILY}, cancel=self.url_of())

    def _schedule_page(self, request: HttpRequest, initial: dict[str, Any], *, cancel: str) -> HttpResponse:
        def submit(values: dict[str, Any]) -> HttpResponse:
            name, hours = values.pop("data_set"), values.pop("every_hours")
            row = set_schedule(
                actor=actor_of(request), data_set=name, every_hours=hours, settings=RunSettings(**values)
            )
            return saved(request, self.url_of(row))

        return form_page(
            request,
            ScheduleForm(posted(request), initial=initial),
            title=_("Schedule"),
            note=_("The first run starts within a minute."),
            button=_("Save"),
            cancel=cancel,
            submit=submit,
        )

    @action(description=_("Delete"), permissions=["evaluate"], icon="delete", variant=ActionVariant.DANGER)
    def remove(self, request: HttpRequest, object_id: str) -> HttpResponse:
        row = self.row_or_404(request, object_id)

        def submit(values: dict[str, Any]) -> HttpResponse:
            delete_data_set(actor=actor_of(request), data_set_id=row.id)
            return saved(request, self.url_of(), gettext("The data set is deleted."))

        return form_page(
            request,
            forms.Form(posted(request)),
            title=gettext("Delete the data set “%(name)s”?") % {"name": row.title},
            note=_("Its cases, runs and schedule go with it."),
            button=_("Delete"),
            cancel=self.url_of(row),
            submit=submit,
            dangerous=True,
        )
