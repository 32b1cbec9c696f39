"""What the pages of exports, erasures and imports share."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from memories.admin.jobs import STATUS_COLOURS
from memories.admin.moderation import RowPageAdmin
from memories.models import JobStatus, Operation

REFRESH_SECONDS = 2


def following(operation: Operation, page: HttpResponse) -> HttpResponse:
    """The browser asks again until the work is done, so no request waits for it."""
    if operation.status == JobStatus.PENDING:
        page["Refresh"] = str(REFRESH_SECONDS)
    return page


class OperationAdmin(RowPageAdmin):
    def row_page(self, request: HttpRequest, row: Any, **overrides: Any) -> HttpResponse:
        return following(row, super().row_page(request, row, operation=row, **overrides))

    @display(description=_("status"), label=STATUS_COLOURS)
    def state(self, operation: Operation) -> tuple[str, str]:
        return operation.status, str(JobStatus(operation.status).label)
