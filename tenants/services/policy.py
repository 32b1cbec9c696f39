"""The policy that holds for a whole tenant."""

from typing import Any

from tenants.actors import Actor
from tenants.errors import Forbidden, Invalid
from tenants.models import Tenant
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.audit import audit

PERSONAL_DATA_FIELDS = ("email_policy", "phone_policy", "health_policy")
POLICY_FIELDS = ("history_strategy", "session_idle_minutes", "trace_retention_days", *PERSONAL_DATA_FIELDS)


def managed_tenant(*, actor: Actor) -> Tenant:
    actor.require(Scope.MANAGE)
    if not actor.sees_everything:
        raise Forbidden("The tenant's policy holds for all users and namespaces, so it needs a key with no such limit.")
    return Tenant.objects.get(id=actor.tenant_id)


def set_tenant_policy(*, actor: Actor, **policy: Any) -> Tenant:
    if unknown := policy.keys() - POLICY_FIELDS:
        raise Invalid("This is no policy of a tenant.", field=min(unknown))
    with tenant_scope(actor.tenant_id):
        tenant = managed_tenant(actor=actor)
        for field, value in policy.items():
            setattr(tenant, field, value)
        tenant.save(update_fields=list(policy))
        audit(actor=actor, action="tenant.policy_set", target=tenant, fields=",".join(sorted(policy)))
    return tenant
