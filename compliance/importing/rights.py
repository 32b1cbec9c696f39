"""Who may import, and whose rights an import has once it runs in the background."""

from django.db.models import Q
from django.utils import timezone

from compliance.models import Import
from tenants.actors import Actor, granted, operator_actor, system_actor
from tenants.errors import Forbidden
from tenants.models import Account, ApiKey
from tenants.rights import Scope


def require_importer(actor: Actor) -> None:
    actor.require(Scope.MANAGE)
    actor.require(Scope.WRITE)


def importer_of(batch: Import) -> Actor:
    """With the rights that they have now, so that revoking a key stops its imports."""
    if batch.account_id is None:
        return system_actor(batch.tenant_id, batch.requested_by)
    if batch.actor_kind == "operator":
        account = Account.objects.filter(id=batch.account_id, is_active=True).first()
        actor = operator_actor(account=account, tenant_id=batch.tenant_id) if account else None
    else:
        live = ApiKey.objects.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()), revoked_at=None)
        key = live.filter(account=batch.account_id, tenant=batch.tenant_id).first()
        actor = _key_actor(key) if key else None
    if not actor:
        raise Forbidden("The key or account that began this import is no longer valid.")
    require_importer(actor)
    return actor


def _key_actor(key: ApiKey) -> Actor:
    scopes, namespace_ids = granted(account_id=key.account_id, tenant_id=key.tenant_id)
    return Actor(
        tenant_id=key.tenant_id,
        kind="key",
        name=key.prefix,
        account_id=key.account_id,
        scopes=scopes,
        namespace_ids=namespace_ids,
        bound_user_id=key.user_id,
        ceiling=key.source_ceiling,
        expires_at=key.expires_at,
    )
