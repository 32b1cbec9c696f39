import ssl
import time

import pytest
import trustme

from tests.stubs.webhooks import answering, network, receiving
from webhooks.posting import post


def test_a_redirect_is_a_failure_and_is_not_followed(receiver):
    receiver.answer = answering(307, Location=receiver.url)

    assert post(receiver.url, "{}", {}) == (307, "http_status")
    assert len(network.dialled) == 1


def test_proxy_variables_are_ignored(receiver, monkeypatch):
    with receiving() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)

        assert post(receiver.url, "{}", {}) == (204, "")
    assert (len(receiver.requests), proxy.requests) == (1, [])


def test_an_answer_that_drips_meets_the_deadline(receiver, monkeypatch):
    def drip(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while True:
            request.wfile.write(b"z")
            time.sleep(0.02)

    monkeypatch.setattr("webhooks.posting.DEADLINE_SECONDS", 0.3)
    receiver.answer = drip

    assert post(receiver.url, "{}", {}) == (None, "timeout")


def test_an_endless_body_is_not_read(receiver):
    def flood(request):
        answering(200)(request)
        while True:
            request.wfile.write(b"z" * 65536)

    receiver.answer = flood

    assert post(receiver.url, "{}", {}) == (200, "")


def test_an_answer_that_is_not_http_is_a_failure(receiver):
    receiver.answer = lambda request: request.wfile.write(b"\x00 hello\r\n\r\n")

    assert post(receiver.url, "{}", {}) == (None, "connection")


@pytest.mark.parametrize(
    ("name", "trusted", "outcome"),
    [
        ("receiver.test", True, (204, "")),
        ("receiver.test", False, (None, "connection")),
        ("127.0.0.1", True, (None, "connection")),
    ],
)
def test_the_certificate_must_be_trusted_and_for_the_name(receiver, monkeypatch, name, trusted, outcome):
    authority, serving = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(serving)
    if trusted:
        trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        authority.configure_trust(trusting)
        monkeypatch.setattr("webhooks.posting.trusted_certificates", lambda: trusting)

    with receiving(serving) as secure:
        assert post(secure.url, "{}", {}) == outcome
