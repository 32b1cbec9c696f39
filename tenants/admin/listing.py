"""What keeps a list quick at any size, and its filters within what the operator may see."""

from functools import cached_property
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest


class CappedPaginator(Paginator):
    cap = 10_000
    template_name = "admin/tenant/pagination.html"

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        return rows.order_by().values("pk")[: self.cap].count()


class VisibleRelatedFilter(admin.RelatedFieldListFilter):
    """Django's own offers every row of the related table."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[tuple[Any, Any]]:
        return [(row.pk, str(row)) for row in model_admin.choosable(request, field.related_model)]

    def has_output(self) -> bool:
        # Django ignores the parameter of a filter that it does not show.
        return True
