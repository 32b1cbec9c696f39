import json
import os
import socket
import subprocess
import sys
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tenants import counters
from tenants.services import limits
from tenants.services.keys import authenticate
from tests.operators import new_operator, signed_in
from tests.support import at_once

NOON = 20_000 * limits.DAY + 12 * 3600
MCP = {"Accept": "application/json, text/event-stream"}
OTHER_PROCESS = f"""
import django, sys
django.setup()
from tenants import counters
from tenants.actors import Actor, Limit
from tenants.errors import RateLimited
from tenants.services import limits
limits.time, counters.PATIENCE_SECONDS = lambda: {NOON}, 30
actor = Actor(sys.argv[1], "key", "test", rate_limits=(Limit("tenant", sys.argv[1], 5),))
for _ in range(4):
    try:
        limits.count_request(actor)
        print("admitted")
    except RateLimited:
        print("refused")
"""


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    now = [NOON + 15]
    monkeypatch.setattr(limits, "time", lambda: now[0])
    monkeypatch.setattr(counters, "_resting_until", 0)
    monkeypatch.setattr(counters, "PATIENCE_SECONDS", 30)
    return now


def set_limits(api, *options):
    printed = StringIO()
    call_command("tenant", "limits", api.tenant.slug, "--json", *options, stdout=printed)
    return json.loads(printed.getvalue())


def statuses(api, count):
    return [api.request("GET", "namespaces/").status_code for _ in range(count)]


def turns(count):
    return {"user_id": "u1", "session_id": "s1", "messages": [{"role": "user", "content": "Hi."}] * count}


def call_mcp(api, tool, **arguments):
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    return api.request("POST", "/mcp", body, MCP)


def call_mem0(api, path, body):
    return api.request("POST", path, body, {"Authorization": f"Token {api.key}"})


def test_a_key_past_its_rate_is_told_when_to_return_on_every_surface(api, clock):
    limited = api.with_key(requests_per_minute=2)
    assert statuses(limited, 2) == [200, 200]

    refused = [
        limited.request("GET", "namespaces/"),
        call_mem0(limited, "/v3/memories/add/", {}),
        call_mcp(limited, "search", user_id="u1", query="x"),
    ]

    assert {(r.status_code, r.json()["code"], r["Retry-After"]) for r in refused} == {(429, "rate_limited", "45")}
    assert statuses(api, 3) == [200] * 3
    clock[0] += 45
    assert statuses(limited, 1) == [200]


def test_a_tenants_keys_share_its_rate_and_a_refusal_uses_none_of_it(api, other_api):
    set_limits(api, "--requests-per-minute", "3")

    assert statuses(api.with_key(requests_per_minute=1), 4) == [200, 429, 429, 429]
    assert statuses(api, 3) == [200, 200, 429]
    assert statuses(other_api, 4) == [200] * 4


def test_the_deployments_default_holds_until_a_tenant_has_its_own(api, settings):
    settings.MEMPLATFORM_REQUESTS_PER_MINUTE = 1
    assert statuses(api, 2) == [200, 429]

    assert set_limits(api, "--requests-per-minute", "none")["requests_per_minute"] == "none"
    assert statuses(api, 2) == [200, 200]
    assert set_limits(api, "--requests-per-minute", "default")["requests_per_minute"] == 1
    with pytest.raises(CommandError, match="must be a number"):
        set_limits(api, "--writes-per-day", "0")


def test_neither_a_tenant_nor_a_key_can_raise_its_own_limit(api):
    new_key = {"name": "agent", "scopes": ["read"]}
    assert api.post("keys/", new_key | {"writes_per_day": 5})["writes_per_day"] == 5

    api.patch("tenant/", {"writes_per_day": 10**6}, status=400)
    api.with_key(writes_per_day=5).post("keys/", new_key, status=403)
    api.with_key(requests_per_minute=5).post("keys/", new_key, status=403)


def test_every_way_of_writing_draws_on_the_quota_until_midnight(api, clock):
    set_limits(api, "--writes-per-day", "3")
    api.post("messages/", turns(2))
    api.remember("Likes tea.")

    refused = [
        api.request("POST", "messages/", turns(1)),
        api.request("POST", "memories/", {"user_id": "u1", "content": "Likes jazz."}),
        api.request("POST", "imports/", b'{"user_id": "u1", "content": "Likes jazz."}\n'),
        api.request("POST", "store/write/", {"writes": [{"labels": ["a"], "key": "k", "value": {"n": 1}}]}),
        call_mem0(api, "/v3/memories/add/", {"user_id": "u1", "messages": turns(1)["messages"]}),
        call_mcp(api, "remember", user_id="u1", content="Likes jazz."),
    ]

    assert [(r.status_code, r.json().get("code"), r.get("Retry-After")) for r in refused] == [
        (429, "quota_exceeded", str(12 * 3600 - 15))
    ] * len(refused)
    assert api.known() == ["Likes tea."]
    clock[0] += 12 * 3600
    api.remember("Likes jazz.")


def test_a_replay_or_a_refused_write_uses_no_quota(api):
    limited = api.with_key(writes_per_day=3)
    for _ in range(3):
        limited.post("messages/", turns(2), headers={"Idempotency-Key": "once"})
    limited.post("messages/", turns(2), status=429)
    unknown_parent = {"user_id": "u1", "content": "Likes tea.", "derived_from": [str(api.tenant.id)]}
    assert limited.request("POST", "memories/", unknown_parent).status_code in (400, 404)

    limited.remember("Likes tea.")

    limited.post("messages/", turns(1), status=429)
    limited.post("messages/", turns(2), headers={"Idempotency-Key": "once"})


def test_concurrent_writes_cannot_overdraw_a_quota(api):
    limited = api.with_key(writes_per_day=3)

    def write(number):
        return lambda: limited.request("POST", "messages/", turns(1) | {"user_id": f"u{number}", "session_id": number})

    assert sorted(reply.status_code for reply in at_once([write(n) for n in range(6)])) == [202] * 3 + [429] * 3


def test_export_and_erasure_go_on_when_the_quota_is_spent(api):
    set_limits(api, "--writes-per-day", "1")
    api.remember("Likes tea.")

    assert api.post("exports/", {"user_id": "u1", "wait": True})["status"] == "completed"
    assert api.post("erasures/", {"user_id": "u1", "wait": True})["status"] == "completed"


def test_a_silent_broker_is_asked_once_and_refuses_nobody(api, settings, monkeypatch, caplog):
    monkeypatch.setattr(counters, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(counters, "REST_SECONDS", 600)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.CELERY_BROKER_URL = f"redis://127.0.0.1:{silent.getsockname()[1]}"

        assert statuses(api.with_key(requests_per_minute=1), 3) == [200] * 3

    assert caplog.text.count("Limits are not enforced") == 1


def test_without_limits_nothing_is_counted_and_a_key_is_still_one_statement(api, monkeypatch):
    monkeypatch.setattr(counters, "broker", None)

    api.remember("Likes tea.")

    with CaptureQueriesContext(connection) as queries:
        authenticate(api.key)
    assert len(queries) == 1


def test_a_key_without_limits_of_its_own_has_the_deployments_and_can_still_issue_keys(api, settings):
    settings.MEMPLATFORM_KEY_REQUESTS_PER_MINUTE, settings.MEMPLATFORM_KEY_WRITES_PER_DAY = 3, 1

    api.post("keys/", {"name": "agent", "scopes": ["read"]})
    assert api.post("messages/", turns(2), status=429)["code"] == "quota_exceeded"
    assert statuses(api, 2) == [200, 429]
    assert statuses(api.with_key(), 4) == [200, 200, 200, 429]
    assert statuses(api.with_key(requests_per_minute=4), 5) == [200] * 4 + [429]


def test_two_processes_share_one_rate_limit(api, settings):
    set_limits(api, "--requests-per-minute", "5")
    assert statuses(api, 2) == [200, 200]
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "memplatform.settings", "BROKER_URL": settings.CELERY_BROKER_URL}

    printed = subprocess.check_output([sys.executable, "-c", OTHER_PROCESS, str(api.tenant.id)], env=env, text=True)

    assert printed.split() == ["admitted"] * 3 + ["refused"]
    assert statuses(api, 1) == [429]


def test_an_import_through_the_admin_draws_on_the_tenants_quota(api):
    api.remember("Likes jazz.")
    api.remember("Owns a bike.")
    export = api.post("exports/", {"user_id": "u1", "wait": True})
    archive = api.request("GET", f"exports/{export['id']}/download/").getvalue()
    set_limits(api, "--writes-per-day", "3")
    client = signed_in(new_operator(api.tenant))

    def upload(content):
        return client.post(reverse("admin:import_upload"), {"file": SimpleUploadedFile("a", content), "start": ""})

    def rows(*users):
        return "\n".join(json.dumps({"user_id": user, "content": "Likes tea."}) for user in users).encode()

    assert upload(rows("a", "b")).status_code == 302
    for refused in (rows("c", "d"), archive):
        assert "limited to 3 writes a day" in upload(refused).text
    api.remember("Likes rain.")
    api.post("messages/", turns(1), status=429)
