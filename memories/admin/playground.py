"""Try a message or a question. What is typed travels by POST, so it reaches no URL, history or proxy log."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters
from unfold import widgets

from memories.admin.activity_labels import verdict
from memories.language.values import value_text
from memories.models import Session
from memories.retrieval.context.building import build_context
from memories.retrieval.context.request import DEFAULT_MAX_TOKENS, ContextRequest
from memories.retrieval.request import SearchRequest
from memories.retrieval.search import search
from memories.services.dry_run import Step, dry_run
from tenants.actors import Actor
from tenants.admin.access import actor_of
from tenants.admin.menu import Menu, Section
from tenants.admin.site import site
from tenants.errors import Refusal
from tenants.models import DEFAULT_NAMESPACE, IDENTIFIER_LENGTH, EndUser
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.namespaces import visible_namespaces

LONGEST_TEXT = 4000
MOST_TOKENS = 128_000
PEOPLE_SUGGESTED = 50


def _name_field(label: Any, help_text: Any, **attrs: str) -> forms.CharField:
    widget = widgets.UnfoldAdminTextInputWidget({"autocomplete": "off", **attrs})
    return forms.CharField(
        label=label, help_text=help_text, required=False, max_length=IDENTIFIER_LENGTH, widget=widget
    )


class PlaygroundForm(forms.Form):
    text = forms.CharField(
        label=_("Message or question"),
        max_length=LONGEST_TEXT,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 4, "autofocus": True, "dir": "auto"}),
    )
    person = _name_field(_("Person"), _("A user id. Empty stands for someone new."), list="people")
    namespace = forms.ChoiceField(
        label=_("Namespace"),
        help_text=_("By default, a question searches them all."),
        required=False,
        widget=widgets.UnfoldAdminSelectWidget,
    )
    speaker = _name_field(_("Speaker's name"), _("For a message, if your agent sends one."))
    session = _name_field(_("Session id"), _("For a question, to add its recent turns."))
    max_tokens = forms.IntegerField(
        label=_("Token budget"),
        help_text=_("For a question."),
        required=False,
        min_value=1,
        max_value=MOST_TOKENS,
        widget=widgets.UnfoldAdminIntegerFieldWidget({"placeholder": DEFAULT_MAX_TOKENS}),
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.actor = actor_of(request)
        self.people = site.get_model_admin(EndUser).get_queryset(request).values_list("external_id", flat=True)
        self.namespaces = list(visible_namespaces(self.actor).order_by("name").values_list("name", flat=True))
        choices = [("", _("Automatic")), *((name, name) for name in self.namespaces)]
        self.fields["namespace"].choices = choices  # type: ignore[attr-defined]
        with suppress(ValueError):
            self.initial["person"] = self.people.filter(id=UUID(request.GET.get("user", ""))).first()

    def clean_person(self) -> str:
        person: str = self.cleaned_data["person"]
        if person and not self.people.filter(external_id=person).exists():
            raise forms.ValidationError(_("There is no such person."))
        return person

    def clean_session(self) -> str:
        name: str = self.cleaned_data["session"]
        sessions = Session.objects.filter(user__external_id=self.cleaned_data.get("person", ""), external_id=name)
        if name and not self.actor.visible(sessions).exists():
            raise forms.ValidationError(_("This person has no such session."))
        return name

    def namespace_to_write(self) -> str:
        has_default = self.actor.namespace_ids is None or DEFAULT_NAMESPACE in self.namespaces
        return self.cleaned_data["namespace"] or (DEFAULT_NAMESPACE if has_default else self.namespaces[0])


@sensitive_post_parameters()
def playground(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    with tenant_scope(actor.tenant_id):
        form = PlaygroundForm(request)
        valid = form.is_valid()
    context = {"title": _("Playground"), "form": form, "people": form.people[:PEOPLE_SUGGESTED]}
    try:
        if valid and "ask" in request.POST:
            return redirect("admin:memories_trace_change", _ask(actor, form.cleaned_data))
        if valid:
            context |= _say(actor, form)
    except Refusal as refusal:
        form.add_error(None, refusal.detail)
    return site.render(request, "admin/activity/playground.html", context)


def _ask(actor: Actor, asked: dict[str, Any]) -> UUID:
    namespaces = [asked["namespace"]] if asked["namespace"] else None
    if not asked["person"]:
        shared = SearchRequest(query=asked["text"], shared=True, namespaces=namespaces)
        return search(actor=actor, request=shared).trace_id
    request = ContextRequest(
        user_id=asked["person"],
        session_id=asked["session"] or None,
        query=asked["text"],
        namespaces=namespaces,
        max_tokens=asked["max_tokens"] or DEFAULT_MAX_TOKENS,
    )
    return build_context(actor=actor, request=request).trace_id


def _say(actor: Actor, form: PlaygroundForm) -> dict[str, Any]:
    said, namespace = form.cleaned_data, form.namespace_to_write()
    run = dry_run(actor=actor, text=said["text"], user_id=said["person"], namespace=namespace, speaker=said["speaker"])
    return {"run": run, "namespace": namespace, "steps": [_shown(step) for step in (*run.steps, *run.skipped)]}


def _shown(step: Step) -> dict[str, Any]:
    value = value_text(step.proposed.value) if step.proposed else ""
    return {**vars(step), "verdict": verdict(step.outcome, step.reason), "value": value}


site.add_page(
    "playground/",
    playground,
    name="playground",
    title=_("Playground"),
    menu=Menu(Section.ACTIVITY, 5, "science"),
    admits=lambda actor: actor.can(Scope.READ) and actor.namespace_ids != frozenset(),
    transaction=False,
)
