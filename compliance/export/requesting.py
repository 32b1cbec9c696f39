from compliance.export.building import build
from compliance.export.downloads import require_exporter
from compliance.export.expiry import next_expiry
from compliance.models import Export
from memories.services.operations import begin
from tenants.actors import Actor
from tenants.errors import Forbidden, Invalid
from tenants.models import Tenant
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.owners import find_user, lock_owner


def request_export(
    *, actor: Actor, user_id: str | None = None, tenant: str | None = None, wake_worker: bool = True
) -> Export:
    """Export one person, or with its slug the whole tenant. A person who was never seen gets an empty archive."""
    require_exporter(actor)
    if (user_id is None) == (tenant is None):
        raise Invalid("Name one of: a user_id, the tenant.", field="user_id")
    with tenant_scope(actor.tenant_id):
        if tenant is not None:
            _check_whole_tenant(actor, tenant)
        # An erasure takes this lock too: either it sees this export and removes it, or it has committed before it.
        lock_owner(None)
        user = None if user_id is None else find_user(actor=actor, user_id=user_id)
        export = Export(user=user, whole_tenant=tenant is not None, expires_at=next_expiry())
        begin(actor=actor, operation=export, perform=build, wake_worker=wake_worker)
        audit(actor=actor, action="export.requested", target=export, of=str(user.id) if user else _nobody(export))
    return export


def _nobody(export: Export) -> str:
    return "tenant" if export.whole_tenant else "unknown"


def _check_whole_tenant(actor: Actor, slug: str) -> None:
    if actor.bound_user_id:
        raise Forbidden("A key that is bound to one user cannot export the tenant.")
    if not Tenant.objects.filter(id=actor.tenant_id, slug=slug).exists():
        raise Invalid("To export the whole tenant, give its slug exactly.", field="tenant")
