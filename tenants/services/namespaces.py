from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from tenants.actors import Actor
from tenants.errors import Forbidden, Invalid, NotFound
from tenants.models import DEFAULT_NAMESPACE, Namespace
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.audit import audit

MOST_DAYS = 36_500
POLICY_FIELDS = (
    "requires_approval",
    "unique_keys",
    "ttl_seconds",
    "half_life_days",
    "reconfirm_after_days",
    "max_memories_per_user",
    "message_retention_days",
)


def visible_namespaces(actor: Actor) -> QuerySet[Namespace]:
    namespaces = Namespace.objects.all()
    return namespaces if actor.namespace_ids is None else namespaces.filter(id__in=actor.namespace_ids)


def namespace_for_write(*, actor: Actor, name: str | None) -> Namespace:
    """The named namespace, created on first use unless the actor is limited to certain ones."""
    name = name or DEFAULT_NAMESPACE
    named = visible_namespaces(actor).filter(name=name)
    if namespace := named.first():
        return namespace
    if actor.namespace_ids is not None:
        raise NotFound(f"There is no namespace '{name}' that this key may use.", field="namespace")
    Namespace.objects.bulk_create([Namespace(name=name)], ignore_conflicts=True)
    return named.get()


def namespaces_for_read(*, actor: Actor, names: Sequence[str], field: str = "namespaces") -> list[Namespace]:
    """The named namespaces. One that nobody has written to yet is empty; for a limited actor it is a 404."""
    found = list(visible_namespaces(actor).filter(name__in=names))
    missing = set(names) - {namespace.name for namespace in found}
    if missing and actor.namespace_ids is not None:
        raise NotFound(f"There is no namespace '{min(missing)}' that this key may use.", field=field)
    return found


def set_policy(*, actor: Actor, name: str, **policy: Any) -> Namespace:
    actor.require(Scope.MANAGE)
    if actor.bound_user_id:
        raise Forbidden("A key that is bound to one user cannot set a policy, which holds for all users.")
    if unknown := policy.keys() - POLICY_FIELDS:
        raise Invalid("This is no policy of a namespace.", field=min(unknown))
    with tenant_scope(actor.tenant_id):
        namespace = namespace_for_write(actor=actor, name=name)
        for field, value in policy.items():
            setattr(namespace, field, value)
        namespace.save(update_fields=list(policy))
        audit(actor=actor, action="namespace.policy_set", target=namespace, fields=",".join(sorted(policy)))
    return namespace
