from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from evaluation.admin.labels import MODES
from evaluation.measuring.checks import DEFAULT_CONTEXT_TOKENS, FEWEST_CONTEXT_TOKENS, LARGEST_SETTING
from evaluation.models import DataSet, Origin
from evaluation.services.cases import LONGEST_ANSWER
from evaluation.services.data_sets import BUILT_IN
from evaluation.services.schedules import MOST_HOURS
from memories.api.parsing import MOST_BODY_BYTES
from tenants.admin.forms import IdentifierField


def _data_sets() -> list[tuple[str, Any]]:
    uploads = DataSet.objects.filter(origin=Origin.UPLOADED).order_by("name").values_list("name", "name")
    return [*((origin.value, origin.label) for origin in BUILT_IN), *uploads]


def _number(label: Any, least: int, most: int, **options: Any) -> forms.IntegerField:
    widget = widgets.UnfoldAdminIntegerFieldWidget
    return forms.IntegerField(label=label, required=False, min_value=least, max_value=most, widget=widget, **options)


class SettingsForm(forms.Form):
    mode = forms.ChoiceField(label=_("Search mode"), choices=MODES.items(), widget=widgets.UnfoldAdminSelectWidget)
    context_tokens = _number(
        _("Tokens for each context"),
        FEWEST_CONTEXT_TOKENS,
        LARGEST_SETTING,
        initial=DEFAULT_CONTEXT_TOKENS,
        help_text=_("Leave it empty to skip the end-to-end level."),
    )
    limit = _number(_("Most users"), 1, LARGEST_SETTING, help_text=_("Leave it empty to use them all."))


class RunForm(SettingsForm):
    data_set = forms.ChoiceField(label=_("Data set"), choices=_data_sets, widget=widgets.UnfoldAdminSelectWidget)
    field_order = ["data_set"]


class ScheduleForm(RunForm):
    every_hours = _number(_("Hours between runs"), 1, MOST_HOURS, help_text=_("Leave it empty to end the schedule."))
    field_order = ["data_set", "every_hours"]


class UploadForm(forms.Form):
    name = IdentifierField(label=_("Name"))
    file = forms.FileField(label=_("File"), widget=widgets.UnfoldAdminFileFieldWidget)

    def clean_file(self) -> bytes:
        if self.cleaned_data["file"].size > MOST_BODY_BYTES:
            raise forms.ValidationError(_("This file is too large to upload. Use the command line."))
        return self.cleaned_data["file"].read()


class CaseForm(forms.Form):
    expected = forms.MultipleChoiceField(
        label=_("What should be found"), widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget
    )
    answer = forms.CharField(
        label=_("Expected answer"),
        help_text=_("Optional. It is looked for in the context, and an LLM's reply is judged by it."),
        required=False,
        max_length=LONGEST_ANSWER,
        widget=widgets.UnfoldAdminTextInputWidget,
    )

    def __init__(self, data: Any, choices: dict[str, str]) -> None:
        super().__init__(data, initial={"expected": list(choices)[:1]})
        self.fields["expected"].choices = choices.items()  # type: ignore[attr-defined]
