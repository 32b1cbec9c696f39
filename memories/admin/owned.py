from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from tenants.admin.base import TenantModelAdmin
from tenants.admin.panels import link_to


class OwnedAdmin(TenantModelAdmin):
    """A page of rows that belong to a person, or to nobody when they are shared."""

    linked_lookups: tuple[str, ...] = ("user",)
    # An exact id uses an index. A search inside the text would scan the whole tenant.
    search_fields = ("user__external_id__exact",)
    search_help_text = _("Exact user id")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = super().get_queryset(request).select_related("user")
        return rows.select_related("namespace") if hasattr(self.model, "namespace") else rows

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        # Django would split an id at its spaces.
        return (queryset.filter(user__external_id=search_term) if search_term else queryset), False

    @display(description=_("person"))
    def person(self, row: Any) -> object:
        return link_to(row.user, row.user.external_id) if row.user else _("Shared")
