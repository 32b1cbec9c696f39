from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from tenants.actors import system_actor
from tenants.errors import Invalid, WrongState
from tenants.models import DEFAULT_NAMESPACE, Account, Namespace, Tenant
from tenants.rights import Role
from tenants.scope import tenant_scope
from tenants.services.audit import audit
from tenants.services.members import set_member


def create_tenant(*, slug: str, scratch_until: datetime | None = None) -> Tenant:
    tenant = Tenant(slug=slug, scratch_until=scratch_until)
    try:
        tenant.clean_fields(exclude=["erased_at"])
    except ValidationError:
        raise Invalid("A slug is 1 to 63 letters, digits, hyphens or underscores.", field="slug") from None
    try:
        with tenant_scope(tenant.id):
            tenant.save()
            Namespace.objects.create(name=DEFAULT_NAMESPACE)
            audit(actor=system_actor(tenant.id), action="tenant.created", target=tenant)
    except IntegrityError:
        raise WrongState(f"The tenant '{slug}' exists already.", field="slug") from None
    return tenant


def create_operator(*, tenant: Tenant, username: str, password: str, role: str = Role.OWNER) -> Account:
    try:
        Account._meta.get_field("username").clean(username, None)
    except ValidationError:
        raise Invalid("A username is 1 to 150 letters, digits or the signs @ . + - _", field="username") from None
    with transaction.atomic():
        if Account.objects.filter(username=username).exists():
            raise WrongState(f"The operator '{username}' exists already.", field="username")
        account = Account.objects.create_user(username=username, password=password, is_staff=True)
        set_member(actor=system_actor(tenant.id), account=account, role=role)
    return account
