from tenants.models.access import Account, ApiKey, Membership, NamespaceGrant, SignInCount, TenantGrant
from tenants.models.audit import AuditEvent
from tenants.models.base import Identified, TenantRow, first_id_at, new_id
from tenants.models.tenant import (
    DEFAULT_NAMESPACE,
    IDENTIFIER_LENGTH,
    EndUser,
    Handling,
    HistoryStrategy,
    Namespace,
    OptOut,
    OwnedRow,
    Tenant,
)

__all__ = [
    "DEFAULT_NAMESPACE",
    "IDENTIFIER_LENGTH",
    "Account",
    "ApiKey",
    "AuditEvent",
    "EndUser",
    "Handling",
    "HistoryStrategy",
    "Identified",
    "Membership",
    "Namespace",
    "NamespaceGrant",
    "OptOut",
    "OwnedRow",
    "SignInCount",
    "Tenant",
    "TenantGrant",
    "TenantRow",
    "first_id_at",
    "new_id",
]
