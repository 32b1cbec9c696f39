"""Conditions that no index can serve. Under row-level security, LIKE and array containment always scan."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

SCANNED_ROWS = 50_000
MOST_WORDS = 8


@dataclass(frozen=True)
class Scan:
    ids: list[UUID]  # newest first
    resume_below: UUID | None  # None when no older row is left to look at


def scan_newest(rows: QuerySet[Any], condition: Q, *, most: int) -> Scan:
    """Test the newest rows only, so that the cost does not grow with the tenant."""
    ids = rows.order_by("-id").values_list("id", flat=True)
    edge = list(ids[SCANNED_ROWS - 1 : SCANNED_ROWS + 1])
    floor = edge[0] if len(edge) > 1 else None
    found = list((ids.filter(id__gte=floor) if floor else ids).filter(condition)[: most + 1])
    return Scan(found[:most], found[most - 1] if len(found) > most else floor)


def has_words(text: str) -> Q:
    """Each word as a substring, which needs no word boundaries and so serves Chinese too."""
    return Q(*(Q(content__icontains=word) for word in text.split(maxsplit=MOST_WORDS - 1)))
