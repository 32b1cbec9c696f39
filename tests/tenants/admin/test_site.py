import pytest
from django.contrib.messages import get_messages
from django.test import Client

from tenants.admin.access import actor_of
from tenants.admin.listing import CappedPaginator
from tenants.admin.site import site
from tenants.errors import WrongState
from tenants.models import Account, ApiKey, Membership, Namespace
from tenants.scope import tenant_scope
from tenants.services.namespaces import set_policy
from tests.operators import join, new_operator, page_url, signed_in
from tests.support import new_tenant


def tenant_in_use(client):
    return actor_of(client.get("/admin/").wsgi_request).tenant_id


@pytest.mark.parametrize(
    ("member", "service", "admitted"), [(True, False, True), (True, True, False), (False, False, False)]
)
def test_only_a_human_member_signs_in(tenant, settings, member, service, admitted):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    account = Account.objects.create_superuser(tenant.slug, password="a password", is_service=service)
    if member:
        join(account, tenant)
    reply = Client().post("/admin/login/", {"username": account.username, "password": "a password"})
    assert reply.status_code == (302 if admitted else 200)
    assert signed_in(account).get("/admin/").status_code == (200 if admitted else 302)


def test_an_operator_switches_by_post_among_their_own_tenants(tenant):
    other = new_tenant()
    client = signed_in(join(new_operator(tenant), other, "viewer"))
    for chosen, keys in [(other, 403), (tenant, 200)]:
        client.post("/admin/tenant/", {"tenant": chosen.id})
        assert tenant_in_use(client) == chosen.id
        assert client.get(page_url(ApiKey)).status_code == keys
    assert client.get("/admin/tenant/", {"tenant": other.id}).status_code == 405
    assert client.post("/admin/tenant/", {"tenant": new_tenant().id}).status_code == 404
    Membership.objects.filter(tenant=tenant).delete()
    assert tenant_in_use(client) == other.id


def test_signing_out_ends_the_session(tenant):
    client = signed_in(new_operator(tenant))
    assert client.post("/admin/logout/").status_code == 200
    assert client.get("/admin/").status_code == 302


def test_a_refusal_undoes_the_action_and_becomes_a_message(tenant, monkeypatch):
    def refused(page, request, rows):
        set_policy(actor=actor_of(request), name="default", requires_approval=True)
        raise WrongState("Somebody was quicker.")

    monkeypatch.setattr(site.get_model_admin(Namespace), "actions", [refused])
    with tenant_scope(tenant.id):
        form = {"action": "refused", "_selected_action": Namespace.objects.get().id, "index": 0}
    url = page_url(Namespace)
    reply = signed_in(new_operator(tenant)).post(url, form, headers={"Referer": url})
    assert reply.url == url
    assert [str(message) for message in get_messages(reply.wsgi_request)] == ["Somebody was quicker."]
    with tenant_scope(tenant.id):
        assert not Namespace.objects.get().requires_approval


def test_a_list_cannot_be_filtered_by_a_hidden_column(tenant):
    assert signed_in(new_operator(tenant)).get(page_url(ApiKey), {"digest__startswith": "a"}).status_code == 400


def test_counting_stops_at_the_cap(tenant, actor, monkeypatch):
    monkeypatch.setattr(CappedPaginator, "cap", 2)
    for name in "abc":
        set_policy(actor=actor, name=name, requires_approval=True)
    reply = signed_in(new_operator(tenant)).get(page_url(Namespace))
    assert reply.context["cl"].result_count == 2
    assert "or more" in reply.text
