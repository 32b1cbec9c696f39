"""The forms of the settings pages. They hold input to the same limits as the API, and save nothing."""

import unicodedata
from datetime import datetime
from typing import Any

from django import forms
from django.contrib.postgres.forms import SimpleArrayField
from django.core.validators import MaxValueValidator
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from tenants.models import IDENTIFIER_LENGTH, Namespace, Tenant
from tenants.rights import Role, Scope, Source
from tenants.services import namespaces, policy
from tenants.services.limits import LARGEST_LIMIT
from tenants.services.namespaces import MOST_DAYS


class IdentifierField(forms.CharField):
    widget = widgets.UnfoldAdminTextInputWidget

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"max_length": IDENTIFIER_LENGTH, **options})

    def validate(self, value: str) -> None:
        super().validate(value)
        if any(unicodedata.category(character) == "Cc" for character in value or ""):
            raise forms.ValidationError(_("This must not hold control characters."))


class PolicyForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if isinstance(field, forms.ChoiceField):
                field.widget = widgets.UnfoldAdminSelectWidget(choices=field.choices)
            elif isinstance(field, forms.IntegerField):
                field.widget = widgets.UnfoldAdminIntegerFieldWidget({"min": 1})
                if most := {"days": MOST_DAYS, "minutes": MOST_DAYS * 24 * 60}.get(name.rpartition("_")[2]):
                    field.validators.append(MaxValueValidator(most))

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


class TenantPolicyForm(PolicyForm):
    class Meta:
        model = Tenant
        fields = policy.POLICY_FIELDS
        widgets = dict.fromkeys(("history_strategy", *policy.PERSONAL_DATA_FIELDS), widgets.UnfoldAdminSelectWidget)
        help_texts = {"history_strategy": _("What a context holds of the conversation, unless the request says.")}


class NamespacePolicyForm(PolicyForm):
    unique_keys = SimpleArrayField(
        IdentifierField(),
        label=capfirst(_("keys whose values must be unique")),
        help_text=_("Separate them with commas. Two things of one owner with the same value go to review."),
        required=False,
        max_length=100,
        widget=widgets.UnfoldAdminTextInputWidget,
    )

    class Meta:
        model = Namespace
        fields = namespaces.POLICY_FIELDS
        widgets = {"requires_approval": widgets.UnfoldBooleanSwitchWidget}
        help_texts = {
            "ttl_seconds": _("New memories expire after this time."),
            "half_life_days": _("Confidence and importance halve in this time."),
            "reconfirm_after_days": _("A fact that goes unmentioned for so long gets a review item."),
            "max_memories_per_user": _("The weakest beyond this number are archived."),
            "message_retention_days": _("Older messages are dropped for good. Their memories stay."),
        }


class NewNamespaceForm(NamespacePolicyForm):
    name = IdentifierField(label=_("Name"))
    field_order = ["name"]

    def clean_name(self) -> str:
        if Namespace.objects.filter(name=self.cleaned_data["name"]).exists():
            raise forms.ValidationError(_("This namespace exists already."))
        return self.cleaned_data["name"]


class GrantForm(forms.Form):
    """Cleans to `namespaces`: their names, or None for all."""

    every_namespace = forms.BooleanField(
        label=_("All namespaces, future ones too"),
        required=False,
        initial=True,
        widget=widgets.UnfoldBooleanSwitchWidget,
    )
    namespaces = forms.MultipleChoiceField(
        label=_("Or only these namespaces"),
        required=False,
        choices=lambda: Namespace.objects.order_by("name").values_list("name", "name"),
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    )
    namespaces.widget.attrs["x-on:change"] = "$el.form.every_namespace.checked = false"

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        every = values.pop("every_namespace")
        # Ticking nothing must never mean everything.
        if "namespaces" in values and every == bool(values["namespaces"]):
            self.add_error("namespaces", _("Choose either all namespaces or some of them."))
        return {**values, "namespaces": None} if every else values


def _limit_field(label: Any) -> forms.IntegerField:
    return forms.IntegerField(
        label=capfirst(label),
        help_text=_("Leave it empty for the deployment's default. The tenant's limit holds too."),
        required=False,
        min_value=1,
        max_value=LARGEST_LIMIT,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
    )


class KeyForm(GrantForm):
    name = IdentifierField(label=_("Name"), max_length=100)
    scopes = forms.TypedMultipleChoiceField(
        label=capfirst(_("scopes")),
        choices=Scope.choices,
        coerce=Scope,
        initial=[Scope.READ, Scope.WRITE],
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    )
    source_ceiling = forms.ChoiceField(
        label=capfirst(_("source ceiling")),
        help_text=_("The most trusted source that the key may claim or change."),
        choices=Source.choices,
        initial=Source.USER,
        widget=widgets.UnfoldAdminSelectWidget,
    )
    user_id = IdentifierField(
        label=capfirst(_("limited to person")),
        help_text=_("A user id. Leave it empty for a key that serves everyone."),
        required=False,
        empty_value=None,
        strip=False,
    )
    expires_at = forms.DateTimeField(
        label=capfirst(_("expires")),
        help_text=_("In UTC. Leave it empty for a key that lasts until it is revoked."),
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget({"type": "datetime-local"}),
    )
    requests_per_minute = _limit_field(_("requests a minute"))
    writes_per_day = _limit_field(_("writes a day"))
    field_order = ["name", "scopes", "source_ceiling"]

    def clean_expires_at(self) -> datetime | None:
        if (moment := self.cleaned_data["expires_at"]) and moment <= timezone.now():
            raise forms.ValidationError(_("This time has passed."))
        return moment


class MemberForm(GrantForm):
    role = forms.ChoiceField(
        label=capfirst(_("role")),
        help_text=_(
            "A viewer reads. An operator also writes and reviews. Compliance reads, exports and erases. "
            "An owner does everything, in every namespace."
        ),
        choices=Role.choices,
        initial=Role.OPERATOR,
        widget=widgets.UnfoldAdminSelectWidget,
    )
    field_order = ["role"]


class NewMemberForm(MemberForm):
    name = IdentifierField(label=_("Name"), max_length=80)
    field_order = ["name", "role"]
