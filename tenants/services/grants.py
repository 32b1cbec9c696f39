from collections.abc import Collection, Sequence

from guardian.shortcuts import assign_perm

from tenants.actors import Actor
from tenants.errors import Forbidden
from tenants.models import Account, Namespace, NamespaceGrant, Tenant, TenantGrant
from tenants.rights import ALL_NAMESPACES, USE_NAMESPACE, Scope
from tenants.services.namespaces import namespace_for_write


def replace_grants(
    *, actor: Actor, account: Account, scopes: Collection[Scope], namespaces: Sequence[str] | None
) -> None:
    """Give an account exactly these rights in the actor's tenant. Nobody hands out more than they hold."""
    actor.require(Scope.MANAGE)
    if beyond := set(scopes) - actor.scopes:
        raise Forbidden(f"You cannot grant the scope '{min(beyond).value}', which you lack.", field="scopes")
    if namespaces is None and actor.namespace_ids is not None:
        raise Forbidden("You cannot grant every namespace, because you lack some.", field="namespaces")
    remove_grants(actor=actor, account=account)
    tenant = Tenant.objects.get(id=actor.tenant_id)
    for scope in scopes:
        assign_perm(scope.codename, account, tenant)
    if namespaces is None:
        assign_perm(ALL_NAMESPACES, account, tenant)
    for name in namespaces or ():
        assign_perm(USE_NAMESPACE, account, namespace_for_write(actor=actor, name=name))


def remove_grants(*, actor: Actor, account: Account) -> None:
    TenantGrant.objects.filter(user=account, content_object=actor.tenant_id).delete()
    NamespaceGrant.objects.filter(user=account, content_object__in=Namespace.objects.all()).delete()
