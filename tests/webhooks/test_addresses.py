"""No test here can connect to anything but its own receiver: see `sealed_webhooks`."""

import threading
from ipaddress import IPv6Address, ip_address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memplatform import environment
from memplatform.errors import StartupError
from tests.stubs.webhooks import PUBLIC_ADDRESS, PUBLIC_URL, network
from webhooks.addresses import UrlRefused, is_permitted, parse_url
from webhooks.posting import post

PRIVATE = """0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 169.254.7.7 172.31.0.1 192.0.0.99 192.0.2.1
192.88.99.1 192.168.1.1 198.18.0.1 224.0.1.1 240.0.0.1 255.255.255.255 :: ::1 ::10.1.2.3 ::ffff:10.1.2.3
::ffff:0:10.1.2.3 64:ff9b::10.1.2.3 64:ff9b:1::1 2001::1 2001:db8::1 2002:a01:203:: fc00::1 fe80::1 fe80::1%eth0 fec0::1
ff0e::1"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_an_address_that_is_not_public_is_refused(address):
    assert not is_permitted(ip_address(address))


@pytest.mark.parametrize("address", [PUBLIC_ADDRESS, "172.32.0.1", "2a00::1"])
def test_a_public_address_is_permitted(address):
    assert is_permitted(ip_address(address))


@given(st.ip_addresses(v=4))
def test_an_address_is_judged_the_same_when_mapped_or_translated_to_ipv6(address):
    assert {is_permitted(IPv6Address(f"{prefix}{address}")) for prefix in ("::ffff:", "64:ff9b::")} == {
        is_permitted(address)
    }


def test_a_deployment_opens_only_the_networks_that_it_names(monkeypatch):
    monkeypatch.setenv("NETWORKS", "10.1.0.0/16, fd12::/16")
    allowed = environment.networks("NETWORKS")

    permitted = [is_permitted(ip_address(a), allowed) for a in ("10.1.2.3", "::ffff:10.1.2.3", "fd12::1", "10.2.0.1")]

    assert permitted == [True, True, True, False]
    monkeypatch.setenv("NETWORKS", "true")
    with pytest.raises(StartupError, match="NETWORKS must list"):
        environment.networks("NETWORKS")


@given(st.text(), st.sampled_from(["", "http://", "https://[", "https://xn--", "http://a.test:"]))
def test_any_text_is_a_web_url_or_is_refused(text, start):
    try:
        url = parse_url(start + text)
    except UrlRefused:
        return
    assert url.scheme in ("http", "https")
    assert url.raw_host.decode()


def test_registering_or_changing_to_a_bad_url_names_the_cause(api):
    network.names |= {"inside.test": ["10.1.2.3"], "both.test": [PUBLIC_ADDRESS, "::1"], "0x7f.1": ["127.0.0.1"]}
    path = f"webhooks/{api.post('webhooks/', {'name': 'a', 'url': PUBLIC_URL})['id']}/"
    causes = {
        "private": "http://10.1.2.3/ http://[::ffff:7f00:1]/ http://inside.test http://both.test/ http://0x7f.1/",
        "resolved": "https://nowhere.test/",
        "http or https": "ftp://public.test/ public.test http:// http://a:b@public.test/ http://public.test:99999/",
    }
    for cause, urls in causes.items():
        for url in urls.split():
            for method, target in (("POST", "webhooks/"), ("PATCH", path)):
                [error] = api.call(method, target, {"name": "b", "url": url}, status=400)["errors"]
                assert error["field"] == "url"
                assert cause in str(error), url

    assert [webhook["url"] for webhook in api.get("webhooks/")["results"]] == [PUBLIC_URL]
    assert network.dialled == []


def test_a_name_that_has_turned_private_is_not_called(receiver, settings):
    settings.MEMPLATFORM_WEBHOOK_PRIVATE_NETWORKS = []

    assert post(receiver.url, "{}", {}) == (None, "private_address")
    assert network.dialled == []


def test_the_connection_goes_to_the_addresses_that_were_checked_in_turn(receiver, settings):
    settings.MEMPLATFORM_WEBHOOK_PRIVATE_NETWORKS = [ip_network("127.0.0.1"), ip_network("2001:db8::/32")]
    network.names["receiver.test"] = ["2001:db8::1", "::ffff:127.0.0.1"]

    assert post(receiver.url, "{}", {}) == (204, "")
    assert (network.looked_up, network.dialled) == (["receiver.test"], ["2001:db8::1", "127.0.0.1"])
    [request] = receiver.requests
    assert (request.headers["Host"], request.path) == (f"receiver.test:{receiver.server_port}", "/hook?token=1")


def test_a_resolver_that_hangs_is_given_up(monkeypatch):
    done = threading.Event()
    monkeypatch.setattr("webhooks.addresses.LOOKUP_SECONDS", 0.05)
    monkeypatch.setattr("webhooks.addresses.look_up", lambda host: done.wait(30) and [PUBLIC_ADDRESS])

    assert post(PUBLIC_URL, "{}", {}) == (None, "unresolved")
    done.set()
