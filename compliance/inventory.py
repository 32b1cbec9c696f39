"""Which models and fields hold personal data. Export and erasure both work from this, and from nothing else.

Each app declares its models in a module named `personal_data`. A guard test fails on a model or field that is missing.
"""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Model, QuerySet

from tenants.models import TenantRow
from tenants.scope import current_tenant_id


@dataclass(frozen=True)
class Store:
    model: type[Model]
    name: str  # in receipts, and of its file in an archive
    personal: tuple[str, ...]
    plain: tuple[str, ...]
    owner: str | None  # the lookup from a row to its EndUser
    exported: bool
    outlives_tenant: bool

    def of_tenant(self) -> QuerySet[Any]:
        rows = self.model._default_manager.all()
        return rows if issubclass(self.model, TenantRow) else rows.filter(tenant=current_tenant_id())

    def of_user(self, user_id: UUID) -> QuerySet[Any]:
        return self.of_tenant().filter(**{self.owner: user_id}) if self.owner else self.of_tenant().none()


STORES: list[Store] = []  # a store comes after those that it refers to
OF_NO_TENANT: dict[str, str] = {}


def declare(
    model: type[Model],
    name: str,
    *,
    personal: str = "",
    plain: str,
    owner: str | None = "user",
    exported: bool = True,
    outlives_tenant: bool = False,
) -> None:
    """`personal` and `plain` are field names, apart by spaces. A store that is not exported is rebuilt, or internal."""
    STORES.append(Store(model, name, tuple(personal.split()), tuple(plain.split()), owner, exported, outlives_tenant))


def declare_impersonal(label: str, reason: str) -> None:
    """For a table that belongs to no tenant and says nothing about the people whom agents talk to."""
    OF_NO_TENANT[label] = reason
