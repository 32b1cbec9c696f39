"""The second step of an erasure: delete in batches, then scan afresh. After a crash it carries on where it was."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from compliance.erasure.targets import owned_rows
from compliance.inventory import STORES
from compliance.models import Erasure, ErasureScope
from compliance.signals import erasure_purging
from memories.models import MemoryRecord, Revision, SearchEntry
from tenants.actors import system_actor
from tenants.models import Account, ApiKey, TenantGrant
from tenants.scope import tenant_scope
from tenants.services.audit import audit

BATCH = 1000


class RowsRemain(Exception):
    pass


def count_deleted(deleted: tuple[int, Mapping[str, int]]) -> Counter[str]:
    names = {store.model._meta.label: store.name for store in STORES}
    return Counter({names[label]: count for label, count in deleted[1].items() if label in names})


def purge(erasure: Erasure) -> None:
    erasure_purging.send(Erasure, erasure=erasure)
    with tenant_scope(erasure.tenant_id):
        stores = owned_rows(erasure.scope, erasure.target_id)
    for rows in stores.values():
        while _purge_batch(erasure, rows):
            pass
    with tenant_scope(erasure.tenant_id):
        erasure = Erasure.objects.select_for_update().get(id=erasure.id)
        if erasure.scope == ErasureScope.TENANT:
            TenantGrant.objects.filter(content_object=erasure.tenant_id).delete()
        erasure.remaining = scan(erasure)
        if any(erasure.remaining.values()):
            raise RowsRemain
        if erasure.finished_at is None:
            erasure.finished_at = timezone.now()
            erasure.save()
            audit(actor=system_actor(erasure.tenant_id), action="erasure.completed", target=erasure)


def _purge_batch(erasure: Erasure, rows: QuerySet[Any]) -> bool:
    """The count commits with the deletion, so the receipt is true however often the job is interrupted."""
    with tenant_scope(erasure.tenant_id):
        tally = Erasure.objects.select_for_update().get(id=erasure.id)
        ids = list(rows.values_list("pk", flat=True)[:BATCH])
        if not ids:
            return False
        # A key goes with the service account that holds its grants.
        batch = Account.objects.filter(api_key__in=ids) if rows.model is ApiKey else rows.filter(pk__in=ids)
        tally.counts = dict(Counter(tally.counts) + count_deleted(batch.delete()))
        tally.save(update_fields=["counts"])
    return True


def scan(erasure: Erasure) -> dict[str, int]:
    """How many of the erased rows each store holds now. Anyone with the receipt can have this run again."""
    found = Counter({store.name: 0 for store in STORES if store.owner})
    found.update({name: rows.count() for name, rows in owned_rows(erasure.scope, erasure.target_id).items()})
    for store in STORES:
        ids = erasure.doomed.get(store.name, [])
        if store.model is MemoryRecord:
            says_something = ~Q(content="", entity="", key="", value__isnull=True, tags=[], metadata={})
            found[store.name] += store.of_tenant().filter(says_something, id__in=ids).count()
            found["revisions"] += Revision.objects.filter(memory__in=ids).count()
            indexed = SearchEntry.objects.filter(~Q(analysis=b"") | Q(vector__isnull=False), memory__in=ids)
            found["vectors_and_keywords"] += indexed.count()
        elif ids:
            found[store.name] += store.of_tenant().filter(pk__in=ids).count()
    return dict(sorted(found.items()))
