from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from memories.models import MemoryRecord, Status
from tenants.admin.panels import link_to, stored_text

EXCERPT_LENGTH = 90
STATEMENT_HEADERS = (_("Memory"), _("Status"), _("Source"), _("Stated"))


def excerpt(record: MemoryRecord) -> str:
    return Truncator(record.content).chars(EXCERPT_LENGTH) or str(_("(deleted)"))


def status_of(record: MemoryRecord) -> Status:
    return Status(record.status_at(timezone.now()))


def statement_cells(record: MemoryRecord) -> list[object]:
    """A memory as part of a table's row, under `STATEMENT_HEADERS`."""
    content = stored_text(record.content) if record.content else _("(deleted)")
    return [link_to(record, content), status_of(record).label, record.get_source_display(), record.stated_at]
