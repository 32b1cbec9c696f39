"""An account's grants in words, for the pages of keys and members."""

from django.utils.translation import gettext as _

from tenants.actors import granted
from tenants.models import ApiKey, Membership, Namespace
from tenants.rights import Scope


def scopes_of(holder: ApiKey | Membership) -> str:
    scopes = granted(account_id=holder.account_id, tenant_id=holder.tenant_id)[0]
    return ", ".join(str(scope.label) for scope in Scope if scope in scopes)


def namespaces_of(holder: ApiKey | Membership) -> str:
    ids = granted(account_id=holder.account_id, tenant_id=holder.tenant_id)[1]
    if ids is None:
        return _("All namespaces")
    return ", ".join(Namespace.objects.filter(id__in=ids).order_by("name").values_list("name", flat=True))
