"""Filters for the lists of memories, review items and sessions."""

from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memories.language.cleaning import clean_text
from memories.models import Status, has_status
from memories.retrieval.records import open_conflicts


class ConditionFilter(admin.SimpleListFilter):
    def conditions(self) -> dict[str, tuple[StrOrPromise, Q]]:
        raise NotImplementedError

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(name, label) for name, (label, _condition) in self.conditions().items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (name := self.value()):
            return queryset
        chosen = self.conditions().get(name)
        return queryset.filter(chosen[1]) if chosen else queryset.none()


class StatusFilter(ConditionFilter):
    """By the status at this moment: expiry does not wait for the sweep."""

    title = _("status")
    parameter_name = "status"

    def conditions(self) -> dict[str, tuple[StrOrPromise, Q]]:
        return {status.value: (status.label, has_status(status, timezone.now())) for status in Status}


class ConfidenceFilter(ConditionFilter):
    title = _("confidence")
    parameter_name = "sureness"

    def conditions(self) -> dict[str, tuple[StrOrPromise, Q]]:
        return {
            "low": (_("Low (under 0.5)"), Q(confidence__lt=0.5)),
            "medium": (_("Medium"), Q(confidence__gte=0.5, confidence__lt=0.8)),
            "high": (_("High (0.8 or more)"), Q(confidence__gte=0.8)),
        }


class ExpiryFilter(ConditionFilter):
    title = _("expiry")
    parameter_name = "expiry"

    def conditions(self) -> dict[str, tuple[StrOrPromise, Q]]:
        now = timezone.now()
        ahead = Q(expires_at__gt=now)
        return {
            "week": (_("Within 7 days"), ahead & Q(expires_at__lte=now + timedelta(days=7))),
            "ahead": (_("At any future time"), ahead),
            "past": (_("Already past"), Q(expires_at__lte=now)),
            "never": (_("Never"), Q(expires_at=None)),
        }


class PersonFilter(admin.SimpleListFilter):
    """A box to type in, since a tenant has too many people to list."""

    title = _("person")
    parameter_name = "person"
    template = "admin/moderation/person_filter.html"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return []

    def has_output(self) -> bool:
        return True

    def choices(self, changelist: Any) -> Any:
        """The other parameters, which the box's form must carry along."""
        kept = changelist.filter_params.items()
        return [(name, value) for name, values in kept if name != self.parameter_name for value in values]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        user_id = self.value()
        return queryset.filter(user__external_id=clean_text(user_id)) if user_id else queryset


class StateFilter(admin.SimpleListFilter):
    """The queue shows open items unless the others are asked for."""

    title = _("state")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("resolved", _("Resolved"))]

    def choices(self, changelist: Any) -> Any:
        default, *others = super().choices(changelist)
        return [{**default, "display": _("Open")}, *others]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.exclude(resolved_at=None) if self.value() == "resolved" else queryset & open_conflicts()
