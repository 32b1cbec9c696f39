"""What can be seen only from inside the server's process."""

import io
import logging

import pytest
from django.db import connections

from memplatform.logs import ContentFreeFormatter

SECRET = "zanzibar"


def send(api, method, params, **headers):
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return api.request("POST", "/mcp", body, {"Accept": "application/json, text/event-stream", **headers})


def search(api, **headers):
    return send(api, "tools/call", {"name": "search", "arguments": {"user_id": SECRET, "query": SECRET}}, **headers)


def test_logs_hold_no_content_even_when_a_tool_fails(api, caplog, monkeypatch):
    def fail(*, actor, request):
        logging.getLogger("mcp.server").warning("Could not handle %s", request.query)
        raise RuntimeError(request.query)

    monkeypatch.setattr("integrations.mcp.tools.search", fail)
    caplog.set_level(logging.DEBUG)
    # caplog's own handler also listens to loggers that pass nothing on to the product's.
    handler = logging.StreamHandler(logged := io.StringIO())
    handler.setFormatter(ContentFreeFormatter())
    monkeypatch.setattr(logging.root, "handlers", [handler])

    failed = search(api)
    malformed = send(api, "tools/call", {"name": [SECRET], "arguments": SECRET})

    assert failed.json()["result"]["isError"]
    assert "error" in malformed.json()
    assert "RuntimeError" in logged.getvalue()
    assert "Reported by mcp.server" in logged.getvalue()
    assert SECRET not in logged.getvalue() + failed.text


def test_a_tools_thread_gives_its_connection_back(api, monkeypatch):
    from integrations.mcp import tools

    real, used = tools.search, []

    def watched(**arguments):
        used.append(connections["default"])
        return real(**arguments)

    monkeypatch.setattr(tools, "search", watched)

    assert search(api).json()["result"]["structuredContent"]["results"] == []
    assert [wrapper.connection for wrapper in used] == [None]


@pytest.mark.parametrize(("origin", "status"), [("https://app.example.org", 200), ("https://example.org.example", 403)])
def test_hosts_and_origins_follow_djangos_patterns(api, settings, origin, status):
    settings.ALLOWED_HOSTS = [".example.org"]

    assert search(api, Host="memory.example.org", Origin=origin).status_code == status
