import hashlib
import secrets
from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from tenants.actors import Actor, Limit, grants_sql, read_grants, system_actor
from tenants.errors import Forbidden, NotFound
from tenants.models import Account, ApiKey, Tenant, new_id
from tenants.prepared import run_prepared
from tenants.rights import Scope, Source
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.grants import replace_grants
from tenants.services.limits import key_limits, tenant_limits
from tenants.services.owners import lock_user

KEY_PREFIX = "mp_"

# Every request begins with this, and through the ORM it takes several times as long.
_LIVE_KEY = f"""
    SELECT tenant_id, account_id, user_id, prefix, source_ceiling, expires_at,
        key.requests_per_minute, key.writes_per_day, tenant.requests_per_minute, tenant.writes_per_day,
        {grants_sql(account="key.account_id", tenant="key.tenant_id")}
    FROM {ApiKey._meta.db_table} key, LATERAL (
        SELECT erased_at, requests_per_minute, writes_per_day FROM {Tenant._meta.db_table}
        WHERE id = key.tenant_id LIMIT 1) tenant
    WHERE digest = %s AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > %s) AND erased_at IS NULL"""


def _digest(secret: str) -> str:
    # A key is 256 random bits, so a slow password hash would add latency and no safety.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def require_key_manager(actor: Actor) -> None:
    actor.require(Scope.MANAGE)
    if not actor.sees_everything:
        raise Forbidden("Managing keys and members needs access to every user and namespace.")


def visible_keys(actor: Actor) -> QuerySet[ApiKey]:
    require_key_manager(actor)
    return ApiKey.objects.filter(tenant=actor.tenant_id)


def issue_key(
    *,
    actor: Actor,
    name: str,
    scopes: Collection[Scope],
    source_ceiling: str = Source.USER,
    namespaces: Sequence[str] | None = None,
    user_id: str | None = None,
    expires_at: datetime | None = None,
    requests_per_minute: int | None = None,
    writes_per_day: int | None = None,
) -> tuple[ApiKey, str]:
    """A new key and its secret, which is not stored and cannot be shown again."""
    require_key_manager(actor)
    actor.require(Scope.MANAGE, source=source_ceiling)
    # Handing its limits down would not do: each new key would bring a count of its own.
    limited = ApiKey.objects.exclude(requests_per_minute=None, writes_per_day=None)
    if actor.kind == "key" and limited.filter(account=actor.account_id).exists():
        raise Forbidden("A key with a rate limit or a quota of its own cannot issue keys.")
    expires_at = expires_at or actor.expires_at
    if expires_at and actor.expires_at and expires_at > actor.expires_at:
        raise Forbidden("A key cannot issue one that outlives it.", field="expires_at")
    secret = KEY_PREFIX + secrets.token_hex(32)
    with tenant_scope(actor.tenant_id):
        account = Account.objects.create_user(username=f"key-{new_id()}", is_service=True)
        replace_grants(actor=actor, account=account, scopes=scopes, namespaces=namespaces)
        key = ApiKey.objects.create(
            tenant_id=actor.tenant_id,
            account=account,
            name=name,
            prefix=secret[:10],
            digest=_digest(secret),
            source_ceiling=source_ceiling,
            user=None if user_id is None else lock_user(actor=actor, user_id=user_id),
            expires_at=expires_at,
            requests_per_minute=requests_per_minute,
            writes_per_day=writes_per_day,
        )
        audit(actor=actor, action="key.issued", target=key)
    return key, secret


def issue_root_key(*, tenant: Tenant) -> str:
    actor = system_actor(tenant.id)
    return issue_key(actor=actor, name="root", scopes=list(Scope), source_ceiling=Source.SYSTEM)[1]


def revoke_key(*, actor: Actor, key_id: UUID) -> None:
    with tenant_scope(actor.tenant_id):
        key = visible_keys(actor).filter(id=key_id).select_for_update().first()
        if key is None:
            raise NotFound("There is no such key.")
        if key.revoked_at is None:
            key.revoked_at = timezone.now()
            key.save(update_fields=["revoked_at"])
            audit(actor=actor, action="key.revoked", target=key)


def authenticate(secret: str) -> Actor | None:
    """The actor behind a live key. Nothing is cached, so a revocation holds from the next request on."""
    row = run_prepared(_LIVE_KEY, [_digest(secret), timezone.now()]).fetchone()
    if row is None:
        return None
    tenant_id, account_id, user_id, prefix, ceiling, expires_at, *rest = row
    key_rate, key_quota, tenant_rate, tenant_quota, *grants = rest
    key_rate, key_quota = key_limits(requests_per_minute=key_rate, writes_per_day=key_quota)
    tenant_rate, tenant_quota = tenant_limits(requests_per_minute=tenant_rate, writes_per_day=tenant_quota)
    scopes, namespace_ids = read_grants(*grants)
    return Actor(
        tenant_id=tenant_id,
        kind="key",
        name=prefix,
        account_id=account_id,
        scopes=scopes,
        namespace_ids=namespace_ids,
        bound_user_id=user_id,
        ceiling=ceiling,
        expires_at=expires_at,
        rate_limits=_in_force(Limit("key", account_id, key_rate), Limit("tenant", tenant_id, tenant_rate)),
        quotas=_in_force(Limit("key", account_id, key_quota), Limit("tenant", tenant_id, tenant_quota)),
    )


def _in_force(*limits: Limit) -> tuple[Limit, ...]:
    return tuple(limit for limit in limits if limit.most)
