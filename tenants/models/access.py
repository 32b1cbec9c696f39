"""Who may act. These rows are read before a tenant is known, so they are outside row-level security."""

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from guardian.models import UserObjectPermissionBase

from tenants.models.base import Identified, new_id
from tenants.models.tenant import EndUser, Namespace, Tenant
from tenants.rights import Role, Source


class Account(AbstractUser):
    """An operator, or the service user through which an API key holds its grants."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    is_service = models.BooleanField(default=False, editable=False)
    # The tenant whose owner made this account and has seen its password. It can join no other.
    home = models.ForeignKey(Tenant, models.CASCADE, null=True, editable=False, related_name="+")


class SignInCount(models.Model):
    """Recent attempts to sign in, under a keyed digest of a name or an address."""

    digest = models.CharField(max_length=64, primary_key=True)
    attempts = models.IntegerField()
    expires_at = models.DateTimeField(db_index=True)


class Membership(Identified):
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="memberships")
    account = models.ForeignKey(Account, models.CASCADE, related_name="memberships", verbose_name=_("operator"))
    role = models.CharField(_("role"), max_length=16, choices=Role)

    class Meta:
        verbose_name = _("member")
        verbose_name_plural = _("members")
        constraints = [models.UniqueConstraint(fields=["tenant", "account"], name="one_membership")]


class ApiKey(Identified):
    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+")
    account = models.OneToOneField(Account, models.CASCADE, related_name="api_key")
    name = models.CharField(_("name"), max_length=100)
    prefix = models.CharField(_("starts with"), max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    source_ceiling = models.CharField(_("source ceiling"), max_length=16, choices=Source, default=Source.USER)
    user = models.ForeignKey(
        EndUser, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("limited to person")
    )
    requests_per_minute = models.PositiveIntegerField(_("requests a minute"), null=True, blank=True)
    writes_per_day = models.PositiveIntegerField(_("writes a day"), null=True, blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)

    class Meta:
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")


# Direct foreign keys: guardian's generic grants keep the key as text and outlive their object.
class TenantGrant(UserObjectPermissionBase):
    content_object = models.ForeignKey(Tenant, models.CASCADE)


class NamespaceGrant(UserObjectPermissionBase):
    content_object = models.ForeignKey(Namespace, models.CASCADE)
