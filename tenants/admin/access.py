"""Who is signed in, and which tenant they work in. Only memberships and their grants count."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from tenants.actors import Actor
from tenants.models import Account, Membership

CHOSEN_TENANT = "tenant"


def memberships_of(account: AbstractBaseUser | AnonymousUser) -> list[Membership]:
    if not isinstance(account, Account) or account.is_service or not account.is_active:
        return []
    memberships = account.memberships.filter(tenant__erased_at=None)
    return list(memberships.select_related("tenant").order_by("tenant__slug"))


def open_memberships(request: HttpRequest) -> list[Membership]:
    """The signed-in operator's memberships, the one in use first. They are read once for each request."""
    if "memberships" not in vars(request):
        chosen = request.session.get(CHOSEN_TENANT)
        vars(request)["memberships"] = sorted(memberships_of(request.user), key=lambda m: str(m.tenant_id) != chosen)
    return vars(request)["memberships"]


def act_as(request: HttpRequest, actor: Actor) -> None:
    vars(request)["actor"] = actor


def has_actor(request: HttpRequest) -> bool:
    return "actor" in vars(request)


def actor_of(request: HttpRequest) -> Actor:
    """The operator in their current tenant. Only a view wrapped in `site.admin_view` has one."""
    if not has_actor(request):
        raise PermissionDenied
    return vars(request)["actor"]
