"""How a row is known again in any copy.

Ids are unique across tenants, so a copy needs its own. It keeps all but the last 32 bits, its lineage: copies sort
and tie in search as their originals do, and a second import finds what the first made without any table of ids.
"""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q

from memories.digests import digest

OWN_BITS = 32


def lineage(row_id: UUID) -> int:
    return row_id.int >> OWN_BITS


def copy_id(row_id: UUID, owner_id: UUID | None) -> UUID:
    """A person who returns after an erasure has a new internal id, so their rows never take the erased ones' ids."""
    own = int(digest("copy", owner_id, lineage(row_id)), 16) % (1 << OWN_BITS)
    return UUID(int=lineage(row_id) << OWN_BITS | own)


def descends_from(ids: Iterable[UUID | None], field: str = "id") -> Q:
    firsts = {lineage(each) << OWN_BITS for each in ids if each}
    ranges = [(f"{field}__range", (UUID(int=first), UUID(int=first + (1 << OWN_BITS) - 1))) for first in firsts]
    return Q(*ranges, _connector=Q.OR) if ranges else Q(pk__in=[])
