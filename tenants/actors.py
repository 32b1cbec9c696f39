"""Who is acting and what they may do. The API, the admin's buttons and the admin's actions all ask here."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple, TypeVar
from uuid import UUID

from django.contrib.auth.models import Permission
from django.db import connection, models

from tenants.errors import Forbidden
from tenants.models import Account, NamespaceGrant, TenantGrant
from tenants.rights import ALL_NAMESPACES, Scope, Source, trust

Row = TypeVar("Row", bound=models.Model)
ActorKind = Literal["key", "operator", "system"]
Grants = tuple[frozenset[Scope], frozenset[UUID] | None]


class Limit(NamedTuple):
    holder: Literal["key", "tenant"]
    holder_id: UUID
    most: int


@dataclass(frozen=True)
class Actor:
    tenant_id: UUID
    kind: ActorKind
    name: str
    account_id: UUID | None = None
    scopes: frozenset[Scope] = frozenset(Scope)
    namespace_ids: frozenset[UUID] | None = None  # None: every namespace
    bound_user_id: UUID | None = None
    ceiling: str = Source.SYSTEM
    expires_at: datetime | None = None
    rate_limits: tuple[Limit, ...] = ()  # requests a minute
    quotas: tuple[Limit, ...] = ()  # writes a day

    @property
    def sees_everything(self) -> bool:
        """Limited neither to one user nor to some namespaces."""
        return self.bound_user_id is None and self.namespace_ids is None

    def refusal(self, scope: Scope, *, shared: bool = False, source: str | None = None) -> str | None:
        """Why this may not be done, or None if it may.

        `shared` says that it changes shared knowledge, and `source` is the trust of what it claims or changes.
        """
        if scope not in self.scopes:
            return f"This needs the scope '{scope.value}'."
        if shared and self.bound_user_id:
            return "A key that is bound to one user cannot change shared knowledge."
        if shared and Scope.SHARED_WRITE not in self.scopes:
            return f"This needs the scope '{Scope.SHARED_WRITE.value}'."
        if source and trust(source) > trust(self.ceiling):
            return f"The source '{source}' is above this key's ceiling, '{self.ceiling}'."
        return None

    def can(self, scope: Scope, *, shared: bool = False, source: str | None = None) -> bool:
        return self.refusal(scope, shared=shared, source=source) is None

    def require(self, scope: Scope, *, shared: bool = False, source: str | None = None) -> None:
        if reason := self.refusal(scope, shared=shared, source=source):
            raise Forbidden(reason)

    def require_write(self, *, shared: bool, source: str | None = None) -> None:
        self.require(Scope.SHARED_WRITE if shared else Scope.WRITE, shared=shared, source=source)

    def capped(self, source: str) -> str:
        return min(source, self.ceiling, key=trust)

    def sees_namespace(self, namespace_id: UUID) -> bool:
        return self.namespace_ids is None or namespace_id in self.namespace_ids

    def visible(self, rows: models.QuerySet[Row], *, namespace: str | None = "namespace") -> models.QuerySet[Row]:
        """Narrow owned rows to what this actor may see. Do it before a lookup, so that a hidden row is a 404."""
        rows = rows.filter(user__erased_at__isnull=True)
        if self.bound_user_id:
            rows = rows.filter(models.Q(user=self.bound_user_id) | models.Q(user=None))
        if namespace and self.namespace_ids is not None:
            rows = rows.filter(**{f"{namespace}__in": self.namespace_ids})
        return rows


def system_actor(tenant_id: UUID, name: str = "system") -> Actor:
    """The product itself: sweeps and the command line."""
    return Actor(tenant_id=tenant_id, kind="system", name=name)


def grants_sql(*, account: str, tenant: str) -> str:
    """Two columns for `read_grants`, given SQL for the two ids. Model-wide permissions count for nothing."""
    return f"""
        ARRAY(SELECT (SELECT codename::text FROM {Permission._meta.db_table} WHERE id = permission_id)
            FROM {TenantGrant._meta.db_table} WHERE user_id = {account} AND content_object_id = {tenant}),
        ARRAY(SELECT content_object_id FROM {NamespaceGrant._meta.db_table} WHERE user_id = {account})"""


def read_grants(codenames: list[str], namespace_ids: list[UUID]) -> Grants:
    scopes = frozenset(scope for scope in Scope if scope.codename in codenames)
    return scopes, None if ALL_NAMESPACES in codenames else frozenset(namespace_ids)


def granted(*, account_id: UUID, tenant_id: UUID) -> Grants:
    """The scopes and namespaces of an account's guardian grants."""
    columns = grants_sql(account="%(account)s", tenant="%(tenant)s")
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {columns}", {"account": account_id, "tenant": tenant_id})
        return read_grants(*cursor.fetchone())


def operator_actor(*, account: Account, tenant_id: UUID) -> Actor:
    scopes, namespace_ids = granted(account_id=account.id, tenant_id=tenant_id)
    return Actor(
        tenant_id=tenant_id,
        kind="operator",
        name=account.username,
        account_id=account.id,
        scopes=scopes,
        namespace_ids=namespace_ids,
    )
