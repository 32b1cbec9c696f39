"""The words of access control: what may be done, by which role, and with how much trust."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Scope(models.TextChoices):
    READ = "read", _("Read")
    WRITE = "write", _("Write")
    SHARED_WRITE = "shared:write", _("Write shared knowledge")
    REVIEW = "review", _("Review")
    EXPORT = "export", _("Export")
    ERASE = "erase", _("Erase")
    MANAGE = "manage", _("Manage")

    @property
    def codename(self) -> str:
        """The guardian permission on a Tenant that grants this scope."""
        return f"scope_{self.name.lower()}"


ALL_NAMESPACES = "use_all_namespaces"
USE_NAMESPACE = "use_namespace"


class Role(models.TextChoices):
    OWNER = "owner", _("Owner")
    OPERATOR = "operator", _("Operator")
    COMPLIANCE = "compliance", _("Compliance")
    VIEWER = "viewer", _("Viewer")


ROLE_SCOPES: dict[str, frozenset[Scope]] = {
    Role.OWNER: frozenset(Scope),
    Role.OPERATOR: frozenset({Scope.READ, Scope.WRITE, Scope.SHARED_WRITE, Scope.REVIEW}),
    Role.COMPLIANCE: frozenset({Scope.READ, Scope.EXPORT, Scope.ERASE}),
    Role.VIEWER: frozenset({Scope.READ}),
}


class Source(models.TextChoices):
    """Who vouches for a statement, least trusted first."""

    INFERRED = "inferred", _("Inferred")
    TOOL = "tool", _("Tool")
    USER = "user", _("User")
    SYSTEM = "system", _("System of record")


def trust(source: str) -> int:
    return Source.values.index(source)
