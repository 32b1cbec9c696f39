from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from uuid import UUID

from django.db.models import QuerySet

from memories.services.changes import Changes, changing
from tenants.actors import Actor
from tenants.errors import OwnerGone
from tenants.models import Namespace, OwnedRow, TenantRow
from tenants.scope import tenant_scope

Row = TypeVar("Row", bound=OwnedRow | TenantRow)

BATCH = 200


def by_owner(actor: Actor, due: QuerySet[Row], change: Callable[[Changes, list[Row]], object]) -> int:
    """Hand a batch of due rows to `change`, one short transaction per owner, checked again under that owner's lock."""
    owners: dict[UUID | None, list[UUID]] = defaultdict(list)
    with tenant_scope(actor.tenant_id):
        for owner_id, row_id in due.filter(user__erased_at=None).values_list("user", "id")[:BATCH]:
            owners[owner_id].append(row_id)
    done = 0
    for owner_id, ids in owners.items():
        with suppress(OwnerGone), changing(actor, owner_id) as changes:
            rows = list(due.filter(id__in=ids))
            change(changes, rows)
            done += len(rows)
    return done


def namespaces_with(actor: Actor, policy: str) -> list[tuple[Namespace, int]]:
    with tenant_scope(actor.tenant_id):
        return [(namespace, getattr(namespace, policy)) for namespace in Namespace.objects.exclude(**{policy: None})]
