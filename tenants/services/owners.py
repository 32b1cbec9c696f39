"""Turn a caller's `user_id` into its row, and take the lock under which all of an owner's rows change.

Locks are taken in one order: people by id, then shared knowledge, then the tenant's gate. Every change to a person's
rows holds the gate in common with the others. A shared change that must reach into people's rows holds it alone.
"""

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
_GATE = "hashtextextended(%(tenant)s::uuid::text, 1)"
_LOCK_AND_ENTER = f"SELECT pg_advisory_xact_lock_shared({_GATE})::text FROM ({_LOCK_UNERASED}) locked"
_CLOSE_GATE = f"SELECT pg_advisory_xact_lock({_GATE})::text"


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
    """Lock a user, or with None the tenant's shared knowledge. Raises if the owner has been erased meanwhile.

    A user's lock enters the gate, so any other lock comes before it: see `lock_with_shared` and `lock_owners`.
    """
    if owner_id is None:
        tenant_id = current_tenant_id()
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [str(tenant_id)])
        exists = Tenant.objects.filter(id=tenant_id, erased_at=None).exists()
    else:
        exists = bool(select_values(_LOCK_AND_ENTER, owner=owner_id))
    if not exists:
        raise OwnerGone("The owner has been erased.")


def lock_with_shared(owner_id: UUID | None) -> None:
    """Lock a user and shared knowledge. No shared change can then be under way, so the gate is not needed."""
    if owner_id and not select_values(_LOCK_UNERASED, owner=owner_id):
        raise OwnerGone("The owner has been erased.")
    lock_owner(None)


def lock_owners(owner_ids: Collection[UUID | None]) -> None:
    """Before changing the rows of several owners in one transaction."""
    people = EndUser.objects.filter(id__in=[owner_id for owner_id in owner_ids if owner_id])
    list(people.order_by("id").select_for_update(no_key=True).values("id"))
    if None in owner_ids:
        lock_owner(None)


def exclude_personal_changes() -> None:
    """Call under the lock on shared knowledge, before touching people's rows, whose own locks it is too late to take.

    It waits for the changes that are under way in this tenant, and holds off new ones until the transaction ends.
    """
    select_values(_CLOSE_GATE)


def _require_own_user(actor: Actor, user: EndUser | None) -> None:
    if actor.bound_user_id and (user is None or user.id != actor.bound_user_id):
        raise Forbidden("This key is bound to another user.", field="user_id")
