"""A legal hold keeps a person's data, or a whole tenant's, from erasure and retention."""

from tenants.actors import Actor
from tenants.errors import Forbidden, WrongState
from tenants.models import EndUser, Tenant
from tenants.rights import Scope
from tenants.scope import current_tenant_id, tenant_scope
from tenants.services.audit import audit
from tenants.services.owners import find_user, lock_user


class UnderLegalHold(WrongState):
    code = "legal_hold"


def hold_on(user: EndUser | None, *, anyone: bool = False) -> str | None:
    """Why this person's data must be kept, if it must. With `anyone`, a hold on any person counts."""
    if Tenant.objects.filter(id=current_tenant_id(), legal_hold=True).exists():
        return "The tenant is under a legal hold. Lift it first."
    held = EndUser.objects.filter(legal_hold=True)
    if user and held.filter(id=user.id).exists():
        return "This person is under a legal hold. Lift it first."
    return "A person in this tenant is under a legal hold. Lift it first." if anyone and held.exists() else None


def require_no_hold(user: EndUser | None, *, anyone: bool = False) -> None:
    if reason := hold_on(user, anyone=anyone):
        raise UnderLegalHold(reason)


def legal_hold_of(*, actor: Actor, user_id: str | None) -> bool:
    """A person's own hold, or with None the tenant's."""
    actor.require(Scope.ERASE)
    if not actor.sees_everything:
        raise Forbidden("A legal hold needs access to every user and namespace.")
    with tenant_scope(actor.tenant_id):
        subject = Tenant.objects.get(id=actor.tenant_id) if user_id is None else find_user(actor=actor, user_id=user_id)
    return subject is not None and subject.legal_hold


def set_legal_hold(*, actor: Actor, user_id: str | None, held: bool) -> None:
    """On a person, or with None on the whole tenant."""
    with tenant_scope(actor.tenant_id):
        # Asked first, so that lifting a hold that was never there does not store a stranger's user_id.
        if legal_hold_of(actor=actor, user_id=user_id) == held:
            return
        subject = Tenant.objects.get(id=actor.tenant_id) if user_id is None else lock_user(actor=actor, user_id=user_id)
        if subject.legal_hold != held:
            subject.legal_hold = held
            subject.save(update_fields=["legal_hold"])
            audit(actor=actor, action="legal_hold.placed" if held else "legal_hold.lifted", target=subject)
