import json
from contextlib import suppress
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from memories.api.memories import LONGEST_CONTENT
from memories.language.values import value_text
from memories.models import STATEMENT_KINDS, MemoryRecord


class Prose(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 2, "dir": "auto"})

    def to_python(self, value: Any) -> str:
        # A browser sends every line break as CR LF, which would count as a change.
        return (super().to_python(value) or "").replace("\r\n", "\n")


class CorrectionForm(forms.Form):
    """Only what the operator changed reaches the service, which keeps the sentence and its value in step."""

    use_required_attribute = False

    content = Prose(label=_("Statement"), max_length=LONGEST_CONTENT)
    value = Prose(
        label=_("Value"),
        required=False,
        max_length=LONGEST_CONTENT,
        widget=forms.Textarea(attrs={"rows": 1, "dir": "auto"}),
        help_text=_("Change the statement or the value, and the other follows where it can."),
    )
    kind = forms.ChoiceField(label=_("Kind"), choices=STATEMENT_KINDS)
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, record: MemoryRecord, data: Any = None) -> None:
        shown = {"content": record.content, "value": value_text(record.value), "kind": record.kind}
        super().__init__(data and data.copy(), initial={**shown, "revision": record.revision})
        self.record = record
        if not record.key:
            del self.fields["value"]

    def clean(self) -> None:
        if self.errors:
            return
        if self.cleaned_data["revision"] != self.record.revision:
            # The page that shows this also shows the new text, so a second try is an informed one.
            self.data["revision"] = str(self.record.revision)  # type: ignore[index]
            raise forms.ValidationError(_("Someone corrected this memory meanwhile. Read it, then save again."))
        if not self.corrections():
            raise forms.ValidationError(_("Nothing was changed."))

    def corrections(self) -> dict[str, Any]:
        changed = {
            name: typed
            for name, typed in self.cleaned_data.items()
            if name != "revision" and typed != self.fields[name].to_python(self.initial[name])
        }
        if "value" in changed:
            changed["value"] = self._typed_as_before(changed["value"])
        return changed

    def _typed_as_before(self, text: str) -> Any:
        """A number stays a number, and a postcode stays text."""
        if not isinstance(self.record.value, str | None):
            with suppress(ValueError, RecursionError):
                return json.loads(json.dumps(json.loads(text), allow_nan=False))
        return text or None
