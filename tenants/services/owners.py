"""Turn a caller's `user_id` into its row, and take the lock under which all of an owner's rows change."""

from collections.abc import Collection
from uuid import UUID

from django.db import connection

from tenants.actors import Actor
from tenants.errors import Forbidden, OwnerGone
from tenants.models import EndUser, Tenant
from tenants.scope import current_tenant_id
from tenants.statements import columns_of, select_rows, select_values

_NAMED = f"""SELECT {columns_of(EndUser)} FROM {EndUser._meta.db_table}
    WHERE tenant_id = %(tenant)s AND external_id = %(name)s"""
_LOCK_NAMED = f"{_NAMED} FOR NO KEY UPDATE"
_LOCK_UNERASED = f"""SELECT id FROM {EndUser._meta.db_table}
    WHERE tenant_id = %(tenant)s AND id = %(owner)s AND erased_at IS NULL FOR NO KEY UPDATE"""


def find_user(*, actor: Actor, user_id: str) -> EndUser | None:
    """For reads: a user who was never seen has nothing, which is no error."""
    user = next(iter(select_rows(EndUser, _NAMED, name=user_id)), None)
    _require_own_user(actor, user)
    return user


def lock_user(*, actor: Actor, user_id: str) -> EndUser:
    """For writes: the user, created on first use, and locked until the transaction ends."""
    found = select_rows(EndUser, _LOCK_NAMED, name=user_id)
    _require_own_user(actor, found[0] if found else None)
    while not found:
        EndUser.objects.bulk_create([EndUser(external_id=user_id)], ignore_conflicts=True)
        found = select_rows(EndUser, _LOCK_NAMED, name=user_id)
    return found[0]


def lock_known_users(names: Collection[str | None]) -> dict[str | None, UUID]:
    """Lock those of these users who exist. Whatever locks several does it by id, so that no two wait for each other."""
    users = EndUser.objects.filter(external_id__in=names).order_by("id").select_for_update(no_key=True)
    return dict(users.values_list("external_id", "id"))


def lock_owner(owner_id: UUID | None) -> None:
    """Lock a user, or with None the tenant's shared knowledge. Raises if the owner has been erased meanwhile."""
    if owner_id is None:
        tenant_id = current_tenant_id()
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [str(tenant_id)])
        exists = Tenant.objects.filter(id=tenant_id, erased_at=None).exists()
    else:
        exists = bool(select_values(_LOCK_UNERASED, owner=owner_id))
    if not exists:
        raise OwnerGone("The owner has been erased.")


def _require_own_user(actor: Actor, user: EndUser | None) -> None:
    if actor.bound_user_id and (user is None or user.id != actor.bound_user_id):
        raise Forbidden("This key is bound to another user.", field="user_id")
