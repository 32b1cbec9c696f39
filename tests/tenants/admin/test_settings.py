import re
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from tenants.actors import operator_actor
from tenants.errors import Forbidden
from tenants.models import Account, ApiKey, AuditEvent, Membership, Namespace
from tenants.rights import Scope
from tenants.scope import tenant_scope
from tenants.services.keys import authenticate, issue_root_key
from tenants.services.members import reset_password
from tests.operators import join, new_operator, page_url, signed_in
from tests.support import new_tenant

KEY = {"name": "agent", "scopes": ["read"], "source_ceiling": "tool", "every_namespace": "on"}
MEMBER = {"name": "kim", "role": "viewer", "every_namespace": "on"}
POLICY = {"history_strategy": "window", "session_idle_minutes": 5, "trace_retention_days": 7}
POLICY |= {"email_policy": "redact", "phone_policy": "allow", "health_policy": "review"}


@pytest.fixture(autouse=True)
def quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def owner(tenant):
    return signed_in(new_operator(tenant))


def secrets_in(reply):
    return re.findall(r'<code class="secret[^>]*>(.*?)</code>', reply.text)


def errors_in(reply):
    return set(reply.context["form"].errors)


def signs_in(username, password):
    return Client().post("/admin/login/", {"username": username, "password": password}).status_code == 302


def test_the_tenants_policy_is_saved_and_audited(owner, tenant):
    assert errors_in(owner.post("/admin/policy/", POLICY | {"trace_retention_days": 10**9})) == {"trace_retention_days"}
    owner.post("/admin/policy/", POLICY)
    tenant.refresh_from_db()
    assert {name: getattr(tenant, name) for name in POLICY} == POLICY
    with tenant_scope(tenant.id):
        assert AuditEvent.objects.filter(action="tenant.policy_set", actor_kind="operator").count() == 1


def test_a_namespace_is_made_and_changed_but_never_overwritten_by_a_new_one(owner, tenant):
    owner.post(page_url(Namespace, "create"), {"name": "订单", "unique_keys": "port, ip", "ttl_seconds": 60})
    assert errors_in(owner.post(page_url(Namespace, "create"), {"name": "订单"})) == {"name"}
    with tenant_scope(tenant.id):
        made = Namespace.objects.get(name="订单")
        assert (made.unique_keys, made.ttl_seconds, made.half_life_days) == (["port", "ip"], 60, None)
    edit = page_url(Namespace, "edit", made.id)
    assert errors_in(owner.post(edit, {"half_life_days": 0, "ttl_seconds": 2**31})) == {"half_life_days", "ttl_seconds"}
    owner.post(edit, {"requires_approval": "on"})
    with tenant_scope(tenant.id):
        made.refresh_from_db()
    assert (made.requires_approval, made.unique_keys, made.ttl_seconds) == (True, [], None)


def test_a_key_has_the_chosen_limits_shows_once_and_can_be_revoked(owner, tenant):
    expiry = (timezone.now() + timedelta(days=1)).replace(second=0, microsecond=0)
    limits = {"every_namespace": "", "namespaces": ["default"], "user_id": "u1", "expires_at": f"{expiry:%FT%R}"}
    reply = owner.post(page_url(ApiKey, "issue"), KEY | limits)
    (secret,) = secrets_in(reply)
    actor, key = authenticate(secret), ApiKey.objects.get(tenant=tenant)
    assert (actor.scopes, actor.ceiling, actor.expires_at) == ({Scope.READ}, "tool", expiry)
    assert len(actor.namespace_ids) == 1
    assert actor.bound_user_id

    assert "no-store" in reply["Cache-Control"]
    assert "messages" not in reply.cookies
    assert not any(secret in str(session.get_decoded()) for session in Session.objects.all())
    assert secret not in owner.get(page_url(ApiKey, "change", key.id)).text

    owner.get(page_url(ApiKey, "revoke", key.id))
    assert authenticate(secret)
    owner.post(page_url(ApiKey, "revoke", key.id))
    assert authenticate(secret) is None


@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        ({"every_namespace": ""}, "namespaces"),
        ({"namespaces": ["default"]}, "namespaces"),
        ({"every_namespace": "", "namespaces": ["unknown"]}, "namespaces"),
        ({"scopes": []}, "scopes"),
        ({"user_id": "a\nb"}, "user_id"),
        ({"expires_at": "2001-01-01T00:00"}, "expires_at"),
    ],
)
def test_an_unclear_key_is_not_issued(owner, tenant, wrong, field):
    assert errors_in(owner.post(page_url(ApiKey, "issue"), KEY | wrong)) == {field}
    assert not ApiKey.objects.filter(tenant=tenant).exists()


def test_a_member_is_added_limited_reset_removed_and_added_again(owner, tenant):
    username, password = secrets_in(owner.post(page_url(Membership, "create"), MEMBER))
    assert signs_in(username, password)
    assert errors_in(owner.post(page_url(Membership, "create"), MEMBER)) == {"name"}
    member = Membership.objects.get(account__username=username)

    owner.post(page_url(Membership, "edit", member.id), {"role": "operator", "namespaces": ["default"]})
    actor = operator_actor(account=member.account, tenant_id=tenant.id)
    assert actor.can(Scope.REVIEW)
    assert len(actor.namespace_ids) == 1

    session = signed_in(member.account)
    _, second = secrets_in(owner.post(page_url(Membership, "new_password", member.id)))
    assert session.get("/admin/").status_code == 302
    assert (signs_in(username, password), signs_in(username, second)) == (False, True)

    owner.post(page_url(Membership, "remove", member.id))
    assert not signs_in(username, second)
    _, third = secrets_in(owner.post(page_url(Membership, "create"), MEMBER))
    assert (signs_in(username, second), signs_in(username, third)) == (False, True)


def test_the_last_owner_stays(owner, tenant):
    member = Membership.objects.get(tenant=tenant)
    assert errors_in(owner.post(page_url(Membership, "edit", member.id), MEMBER)) == {"role"}
    assert "at least one owner" in owner.post(page_url(Membership, "remove", member.id)).text
    assert Membership.objects.get(tenant=tenant).role == "owner"


def test_an_owner_neither_finds_nor_takes_over_another_tenants_account(owner, tenant, actor):
    theirs = new_tenant()
    stranger = new_operator(theirs, password="theirs alone")
    username, _ = secrets_in(owner.post(page_url(Membership, "create"), MEMBER | {"name": stranger.username}))
    assert username == f"{stranger.username}@{tenant.slug}"
    assert not stranger.memberships.filter(tenant=tenant).exists()
    with pytest.raises(Forbidden):
        join(Account.objects.get(username=username), theirs)

    member = join(stranger, tenant, "viewer").memberships.get(tenant=tenant)
    assert owner.post(page_url(Membership, "new_password", member.id)).status_code == 403
    with pytest.raises(Forbidden):
        reset_password(actor=actor, membership=member)
    assert theirs.slug not in owner.get(page_url(Membership, "change", member.id)).text
    assert signs_in(stranger.username, "theirs alone")


def test_only_this_tenants_owner_changes_its_settings(tenant):
    member = new_operator(tenant, "viewer").memberships.get()
    issue_root_key(tenant=tenant)
    with tenant_scope(tenant.id):
        rows = [
            page_url(Namespace, "edit", Namespace.objects.get().id),
            page_url(ApiKey, "revoke", ApiKey.objects.get(tenant=tenant).id),
            *(page_url(Membership, page, member.id) for page in ("edit", "new_password", "remove")),
        ]
    forms = ["/admin/policy/", page_url(Namespace, "create"), page_url(ApiKey, "issue"), page_url(Membership, "create")]
    operator, stranger = signed_in(new_operator(tenant, "operator")), signed_in(new_operator(new_tenant()))
    assert {operator.post(url, KEY | MEMBER | POLICY).status_code for url in rows + forms} == {403}
    assert {stranger.post(url, MEMBER).status_code for url in rows} == {404}


def test_anyone_changes_their_own_password(tenant):
    viewer = new_operator(tenant, "viewer", password="the old one")
    change = {"old_password": "the old one", "new_password1": "a newer phrase", "new_password2": "a newer phrase"}
    reply = signed_in(viewer).post("/admin/password_change/", change, follow=True)
    assert reply.redirect_chain == [("/admin/password_change/done/", 302)]
    assert signs_in(viewer.username, "a newer phrase")
