"""Which rows of each store an export holds."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Q, QuerySet

from compliance.erasure.targets import Rows
from compliance.inventory import STORES, Store
from compliance.models import Export
from tenants.models import EndUser

ROWS_PER_FETCH = 200


def exported_stores() -> list[Store]:
    return [store for store in STORES if store.exported]


def select_rows(export: Export) -> Rows:
    """By store, in the inventory's order."""
    rows: Rows = {}
    for store in reversed(exported_stores()):
        if export.whole_tenant:
            chosen = _of_the_living(store)
        elif export.user_id is None:
            chosen = store.of_tenant().none()
        else:
            chosen = store.of_user(export.user_id) if store.owner else _referred_to(store, rows)
        rows[store.name] = chosen
    return dict(reversed(rows.items()))


def streamed(rows: QuerySet[Any], *columns: str) -> Iterator[tuple[Any, ...]]:
    """In the order of their making, a page at a time. With server-side cursors off, `iterator()` would load all."""
    ordered = rows.order_by("pk").values_list("pk", *columns)
    page = list(ordered[:ROWS_PER_FETCH])
    while page:
        yield from (row[1:] for row in page)
        page = list(ordered.filter(pk__gt=page[-1][0])[:ROWS_PER_FETCH]) if len(page) == ROWS_PER_FETCH else []


def _of_the_living(store: Store) -> QuerySet[Any]:
    """An erased person's rows may still be waiting for their purge."""
    erased = EndUser.objects.exclude(erased_at=None)
    return store.of_tenant().exclude(**{f"{store.owner}__in": erased}) if store.owner else store.of_tenant()


def _referred_to(store: Store, later: Rows) -> QuerySet[Any]:
    """Of the tenant's own rows, such as namespaces, a person gets those that theirs point at."""
    wanted = Q(pk__in=[])
    for rows in later.values():
        for field in rows.model._meta.fields:
            if field.related_model is store.model:
                wanted |= Q(pk__in=rows.values(field.name))
    return store.of_tenant().filter(wanted)
