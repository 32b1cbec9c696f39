"""The "do not remember" switch. It is kept under a keyed digest, so it outlives the person's erasure."""

from memories.retrieval.privacy import is_opted_out, opt_out_digest
from tenants.actors import Actor
from tenants.errors import Forbidden, NotStored
from tenants.models import EndUser, OptOut
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.owners import find_user, lock_owner, lock_user


class OptedOut(NotStored):
    code = "do_not_remember"


def opt_out_of(*, actor: Actor, user_id: str) -> bool:
    if not (actor.can(Scope.WRITE) or actor.can(Scope.ERASE)):
        actor.require(Scope.READ)
    with tenant_scope(actor.tenant_id):
        find_user(actor=actor, user_id=user_id)
        return is_opted_out(user_id)


def require_opt_out_rights(actor: Actor, *, opted_out: bool) -> None:
    """An agent that may write can pass on the person's wish. Only `erase` can take it back."""
    if not (opted_out and actor.can(Scope.WRITE)):
        actor.require(Scope.ERASE)
    if actor.namespace_ids is not None:
        raise Forbidden("The switch holds in every namespace, so it needs access to them all.")


def set_opt_out(*, actor: Actor, user_id: str, opted_out: bool) -> None:
    require_opt_out_rights(actor, opted_out=opted_out)
    with tenant_scope(actor.tenant_id):
        if user := find_user(actor=actor, user_id=user_id):
            lock_owner(user.id)
        digest = opt_out_digest(user_id)
        if opted_out:
            row, created = OptOut.objects.get_or_create(digest=digest)
            if created:
                audit(actor=actor, action="opt_out.set", target=user or row)
        else:
            for row in OptOut.objects.filter(digest=digest):
                audit(actor=actor, action="opt_out.lifted", target=user or row)
                row.delete()


def lock_user_to_store(*, actor: Actor, user_id: str) -> EndUser:
    """`lock_user`, for a write that keeps something. The refusal also rolls back a user that was created for it."""
    user = lock_user(actor=actor, user_id=user_id)
    if is_opted_out(user_id):
        raise OptedOut("Nothing was stored: this person asked not to be remembered.")
    return user
