from uuid import uuid4

import pytest

from tenants.actors import operator_actor, system_actor
from tenants.errors import Forbidden, WrongState
from tenants.models import Account, Membership, Namespace
from tenants.scope import tenant_scope
from tenants.services.members import remove_member, set_member
from tests.support import new_tenant


def new_account(**fields):
    return Account.objects.create_user(username=uuid4().hex, **fields)


def member(actor, role, **options):
    return set_member(actor=actor, account=new_account(), role=role, **options).account


def acting(account, tenant):
    return operator_actor(account=account, tenant_id=tenant.id)


@pytest.mark.parametrize(
    ("role", "scopes"),
    [
        ("owner", "read write shared:write review export erase manage"),
        ("operator", "read write shared:write review"),
        ("compliance", "read export erase"),
        ("viewer", "read"),
    ],
)
def test_a_role_gives_its_scopes_in_its_tenant_only(tenant, actor, role, scopes):
    account = member(actor, role)

    assert acting(account, tenant).scopes == set(scopes.split())
    assert acting(account, new_tenant()).scopes == set()


def test_a_django_superuser_holds_nothing_without_a_membership(tenant):
    assert acting(new_account(is_superuser=True), tenant).scopes == set()


def test_a_new_role_replaces_the_old_grants(tenant, actor):
    account = member(actor, "operator")

    set_member(actor=actor, account=account, role="viewer", namespaces=["support"])

    with tenant_scope(tenant.id):
        support = Namespace.objects.get(name="support")
    assert (acting(account, tenant).scopes, acting(account, tenant).namespace_ids) == ({"read"}, {support.id})


def test_leaving_one_tenant_keeps_the_rights_in_another(tenant, actor):
    other = new_tenant()
    account = member(actor, "viewer", namespaces=["a"])
    set_member(actor=system_actor(other.id), account=account, role="viewer", namespaces=["b"])

    remove_member(actor=actor, account=account)

    assert acting(account, tenant).scopes == set()
    assert (acting(account, other).scopes, len(acting(account, other).namespace_ids)) == ({"read"}, 1)
    assert Membership.objects.get(account=account).tenant == other


def test_a_tenant_keeps_an_owner(tenant, actor):
    first = member(actor, "owner")

    with pytest.raises(WrongState, match="at least one owner"):
        remove_member(actor=actor, account=first)
    with pytest.raises(WrongState, match="at least one owner"):
        set_member(actor=actor, account=first, role="viewer")

    second = member(acting(first, tenant), "owner")
    remove_member(actor=acting(second, tenant), account=first)
    assert Membership.objects.get(tenant=tenant).account == second


def test_an_owner_cannot_be_limited_to_namespaces(actor):
    with pytest.raises(WrongState, match="every namespace"):
        member(actor, "owner", namespaces=["a"])


@pytest.mark.parametrize("role", ["operator", "compliance", "viewer"])
def test_only_an_owner_manages_members(tenant, actor, role):
    account = member(actor, role)

    with pytest.raises(Forbidden):
        set_member(actor=acting(account, tenant), account=account, role="owner")
    with pytest.raises(Forbidden):
        remove_member(actor=acting(account, tenant), account=member(actor, "viewer"))
