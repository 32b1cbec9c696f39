from tenants.scope import tenant_scope
from tests.operators import new_operator, page_url, signed_in
from tests.stubs.webhooks import PUBLIC_URL, answering, network
from tests.webhooks.sweeping import deliveries, sweep
from webhooks.models import Endpoint
from webhooks.signing import secret_of

FORM = {"name": "ours", "url": PUBLIC_URL, "events": ["review.opened"], "enabled": "on"}


def test_an_owner_adds_a_webhook_and_sees_its_secret_once(tenant):
    client = signed_in(new_operator(tenant))

    shown = client.post(page_url(Endpoint, "register"), FORM).text

    with tenant_scope(tenant.id):
        endpoint = Endpoint.objects.get()
    assert (endpoint.events, endpoint.enabled) == (["review.opened"], True)
    assert secret_of(endpoint.id) in shown
    assert "whsec_" not in client.get(page_url(Endpoint, "change", endpoint.id)).text


def test_a_private_address_is_refused_in_the_operators_language(tenant):
    client, form = signed_in(new_operator(tenant)), {**FORM, "url": "http://10.1.2.3/"}

    for language, words in {"en": "The address is private", "zh-hans": "这是内网地址"}.items():
        assert words in client.post(page_url(Endpoint, "register"), form, headers={"Accept-Language": language}).text


def test_an_owner_tests_switches_off_and_deletes_a_webhook(api, webhook, receiver):
    client, id = signed_in(new_operator(api.tenant)), webhook["id"]
    receiver.answer = answering(503)
    client.get(page_url(Endpoint, "test", id))
    assert deliveries(api, webhook) == []

    client.post(page_url(Endpoint, "test", id))
    sweep()
    assert "503 · The answer was not a success." in client.get(page_url(Endpoint, "change", id)).text

    network.names.clear()
    client.post(page_url(Endpoint, "edit", id), {name: webhook[name] for name in ("name", "url", "events")})
    assert api.get(webhook["path"])["enabled"] is False

    client.post(page_url(Endpoint, "remove", id))
    api.get(webhook["path"], expect=404)


def test_an_operator_who_does_not_manage_the_tenant_changes_nothing(api, webhook):
    client = signed_in(new_operator(api.tenant, "operator"))
    urls = [page_url(Endpoint, page, webhook["id"]) for page in ("edit", "test", "remove")]

    assert {client.post(url, FORM).status_code for url in (*urls, page_url(Endpoint, "register"))} == {403}
