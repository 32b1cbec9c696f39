"""The two ends of an export: its time runs out, or an erasure reaches something in it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from compliance.erasure.purging import count_deleted
from compliance.erasure.targets import Target
from compliance.models import ErasureScope, Export, ExportChunk
from memories.models import MemoryRecord
from tenants.scope import tenant_scope

Doomed = Mapping[str, Sequence[UUID]]


def next_expiry() -> datetime:
    return timezone.now() + timedelta(hours=settings.MEMPLATFORM_EXPORT_HOURS)


def purge_expired(*, tenant_id: UUID) -> None:
    with tenant_scope(tenant_id):
        _remove(Export.objects.filter(expires_at__lte=timezone.now()))


def count_reached(*, target: Target, doomed: Doomed) -> Counter[str]:
    exports = _reached(target, doomed)
    return Counter(exports=exports.count(), export_chunks=ExportChunk.objects.filter(export__in=exports).count())


def remove_reached(*, target: Target, doomed: Doomed) -> Counter[str]:
    """Unfinished ones go too: their snapshot may be older than the erasure, and with no row they cannot land.

    Call it under the lock on shared knowledge, which a request for an export takes too.
    """
    return _remove(_reached(target, doomed))


def _reached(target: Target, doomed: Doomed) -> QuerySet[Export]:
    if target.id is None:
        return Export.objects.none()
    # Anyone's traces may quote shared knowledge.
    shared = MemoryRecord.objects.filter(id__in=doomed.get("memories", []), user=None)
    if target.scope == ErasureScope.TENANT or shared.exists():
        return Export.objects.all()
    return Export.objects.filter(Q(whole_tenant=True) | Q(user=target.owner))


def _remove(exports: QuerySet[Export]) -> Counter[str]:
    # Locked first, so that one which is landing just now is removed with all its chunks.
    ids = list(exports.select_for_update().values_list("id", flat=True))
    return count_deleted(Export.objects.filter(id__in=ids).delete())
