from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from memories.models import MemoryRecord, Status

EXCERPT_LENGTH = 90


def excerpt(record: MemoryRecord) -> str:
    return Truncator(record.content).chars(EXCERPT_LENGTH) or str(_("(deleted)"))


def status_of(record: MemoryRecord) -> Status:
    return Status(record.status_at(timezone.now()))
