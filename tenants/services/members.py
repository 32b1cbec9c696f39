from collections.abc import Sequence

from tenants.actors import Actor
from tenants.errors import WrongState
from tenants.models import Account, Membership
from tenants.rights import ROLE_SCOPES, Role
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.grants import remove_grants, replace_grants
from tenants.services.keys import require_key_manager


def set_member(*, actor: Actor, account: Account, role: str, namespaces: Sequence[str] | None = None) -> Membership:
    """Give an operator a role in the actor's tenant, in every namespace or in the named ones."""
    require_key_manager(actor)
    with tenant_scope(actor.tenant_id):
        if role != Role.OWNER:
            _keep_an_owner(actor, account)
        elif namespaces is not None:
            raise WrongState("An owner has every namespace.", field="namespaces")
        replace_grants(actor=actor, account=account, scopes=ROLE_SCOPES[role], namespaces=namespaces)
        membership, _ = Membership.objects.update_or_create(
            tenant_id=actor.tenant_id, account=account, defaults={"role": role}
        )
        audit(actor=actor, action="member.set", target=membership, role=role)
    return membership


def remove_member(*, actor: Actor, account: Account) -> None:
    require_key_manager(actor)
    with tenant_scope(actor.tenant_id):
        _keep_an_owner(actor, account)
        remove_grants(actor=actor, account=account)
        for membership in Membership.objects.filter(tenant=actor.tenant_id, account=account):
            audit(actor=actor, action="member.removed", target=membership)
            membership.delete()


def _keep_an_owner(actor: Actor, leaving: Account) -> None:
    owners = Membership.objects.filter(tenant=actor.tenant_id, role=Role.OWNER).order_by("id").select_for_update()
    if [owner.account_id for owner in owners] == [leaving.id]:
        raise WrongState("A tenant keeps at least one owner.", field="role")
