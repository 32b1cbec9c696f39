import secrets
from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from tenants.actors import Actor
from tenants.errors import Forbidden, Invalid, WrongState
from tenants.models import Account, Membership, Tenant
from tenants.rights import ROLE_SCOPES, Role
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.grants import remove_grants, replace_grants
from tenants.services.keys import require_key_manager


def set_member(*, actor: Actor, account: Account, role: str, namespaces: Sequence[str] | None = None) -> Membership:
    """Give an operator a role in the actor's tenant, in every namespace or in the named ones."""
    require_key_manager(actor)
    if account.home_id not in (None, actor.tenant_id):
        raise Forbidden("Another tenant's owner made this account and may know its password. Choose a new username.")
    with tenant_scope(actor.tenant_id):
        if role != Role.OWNER:
            _keep_an_owner(actor, account)
        elif namespaces is not None:
            raise WrongState(_("An owner has every namespace."), field="namespaces")
        replace_grants(actor=actor, account=account, scopes=ROLE_SCOPES[role], namespaces=namespaces)
        membership, _created = Membership.objects.update_or_create(
            tenant_id=actor.tenant_id, account=account, defaults={"role": role}
        )
        audit(actor=actor, action="member.set", target=membership, role=role)
    return membership


def add_member(
    *, actor: Actor, name: str, role: str, namespaces: Sequence[str] | None = None
) -> tuple[Membership, str]:
    """A member with the account `name@slug`, and its password. The suffix keeps other tenants' usernames unknown."""
    require_key_manager(actor)
    with tenant_scope(actor.tenant_id):
        username = Account.normalize_username(f"{name}@{Tenant.objects.get(id=actor.tenant_id).slug}")
        try:
            Account._meta.get_field("username").clean(username, None)
        except ValidationError:
            raise Invalid(_("Use only letters, digits and the signs @ . + - _"), field="name") from None
        account, _created = Account.objects.get_or_create(username=username, defaults={"home_id": actor.tenant_id})
        if account.home_id != actor.tenant_id or account.memberships.exists():
            raise WrongState(_("This name is taken."), field="name")
        return set_member(actor=actor, account=account, role=role, namespaces=namespaces), _new_password(account)


def reset_password(*, actor: Actor, membership: Membership) -> str:
    """It ends the account's sessions."""
    require_key_manager(actor)
    if membership.account.home_id != actor.tenant_id:
        raise Forbidden(_("This account was not made here, so only its holder can change its password."))
    with tenant_scope(actor.tenant_id):
        audit(actor=actor, action="member.password_reset", target=membership)
        return _new_password(membership.account)


def _new_password(account: Account) -> str:
    password = secrets.token_urlsafe(15)
    account.set_password(password)
    account.save(update_fields=["password"])
    return password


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
        raise WrongState(_("A tenant keeps at least one owner."), field="role")
