"""What is too large is refused before the work that it would cause."""

import socket
import threading
from contextlib import suppress

import pytest
from django.test import Client
from rest_framework import serializers

from memories.api.parsing import MOST_BODY_BYTES
from memories.providers.endpoint import Endpoint, EndpointError


class Unreadable:
    def read(self, *args):
        raise AssertionError("The body was read.")

    readline = read


@pytest.mark.parametrize(
    ("path", "scheme"),
    [
        ("/api/v1/messages/", "Bearer"),
        ("/api/v1/imports/", "Bearer"),
        ("/mcp", "Bearer"),
        ("/v3/memories/add/", "Token"),
    ],
)
def test_a_huge_body_is_refused_unread(api, path, scheme):
    stated = {
        "CONTENT_LENGTH": str(MOST_BODY_BYTES + 1),
        "CONTENT_TYPE": "application/json",
        "wsgi.input": Unreadable(),
    }

    reply = Client().generic("POST", path, headers={"Authorization": f"{scheme} {api.key}"}, **stated)

    assert (reply.status_code, reply.json()["code"]) == (413, "body_too_large")


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("memories/", {"user_id": "u1", "content": "x", "tags": ["a"] * 101}, "tags"),
        ("search/", {"user_id": "u1", "query": "x", "include": ["memories"] * 501}, "include"),
        ("keys/", {"name": "x", "scopes": ["read"] * 501}, "scopes"),
    ],
)
def test_a_long_list_is_refused_before_its_items_are_checked(api, monkeypatch, path, body, field):
    monkeypatch.setattr(serializers.ListField, "run_child_validation", None)

    (error,) = api.post(path, body, status=400)["errors"]

    assert error["field"] == field
    assert "no more than" in error["detail"]


def test_a_model_that_drips_its_headers_is_given_up_on():
    given_up = threading.Event()

    def drip(server):
        with server.accept()[0] as peer, suppress(OSError):
            peer.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            for _ in range(1000):
                if given_up.wait(0.02):
                    return
                peer.sendall(b"x")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=drip, args=(server,), daemon=True).start()
        endpoint = Endpoint(base_url=f"http://127.0.0.1:{server.getsockname()[1]}", path="/x", api_key="")
        with pytest.raises(EndpointError, match="in time"):
            endpoint.post({}, seconds=0.5)
        given_up.set()
