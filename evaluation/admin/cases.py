"""Saving a trace as a case, and deleting one."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from evaluation.admin.forms import CaseForm
from evaluation.services.access import require, visible_cases
from evaluation.services.cases import delete_case, get_trace, save_case
from memories.models import Kind, Status, Trace
from memories.retrieval.records import visible_memories
from memories.retrieval.replay import replay
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.editing import form_page, posted, saved
from tenants.admin.site import site
from tenants.rights import Scope

UNSERVED_CHOICES = 20
CHOICE_LENGTH = 160


def save_trace_as_case(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    trace = get_trace(actor, _id_in(request, "trace"))
    back = reverse("admin:memories_trace_change", args=[trace.id])

    def submit(values: dict[str, Any]) -> HttpResponse:
        save_case(actor=actor, trace_id=trace.id, expected=[*map(UUID, values["expected"])], answer=values["answer"])
        return saved(request, back, _("The case is saved."))

    return form_page(
        request,
        CaseForm(posted(request), _choices(actor, trace)),
        title=_("Save as a case"),
        note=trace.query,
        button=_("Save"),
        cancel=back,
        submit=submit,
    )


def remove_case(request: HttpRequest) -> HttpResponse:
    actor, back = actor_of(request), reverse("admin:evaluation_dataset_changelist")
    require(actor, Scope.REVIEW)
    case = visible_cases(actor).filter(id=_id_in(request, "case")).first()
    if case is None:
        raise Http404

    def submit(values: dict[str, Any]) -> HttpResponse:
        delete_case(actor=actor, case_id=case.id)
        return saved(request, back, _("The case is deleted."))

    form, title = forms.Form(posted(request)), _("Delete this case?")
    return form_page(
        request, form, title=title, note=case.question, button=_("Delete"), cancel=back, submit=submit, dangerous=True
    )


def _choices(actor: Actor, trace: Trace) -> dict[str, str]:
    """What was ranked, best first; then the person's latest memories, for a read that missed."""
    ranked = sorted((item for item in (*trace.served, *trace.left_out) if "score" in item), key=lambda i: -i["score"])
    texts = {
        row.entry["id"]: row.text
        for row in replay(actor, ranked)
        if row.message or (row.memory and row.memory.status == Status.ACTIVE)
    }
    others = (
        visible_memories(actor)
        .filter(user=trace.user_id, status=Status.ACTIVE)
        .exclude(id__in=texts)
        .exclude(kind=Kind.ITEM)
    )
    texts |= {str(record.id): record.content for record in others.order_by("-id")[:UNSERVED_CHOICES]}
    return {id: Truncator(text).chars(CHOICE_LENGTH) for id, text in texts.items()}


def _id_in(request: HttpRequest, name: str) -> UUID:
    try:
        return UUID(request.GET.get(name, ""))
    except ValueError:
        raise Http404 from None


site.add_view("cases/save/", save_trace_as_case, name="save_case")
site.add_view("cases/delete/", remove_case, name="delete_case")
