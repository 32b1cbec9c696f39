"""mem0's routes and MCP's tools, under the checks that `test_routes.py` makes of the REST API."""

import json
import re
from dataclasses import dataclass
from urllib.parse import urlencode

import pytest
from django.test import Client

from integrations.mcp.tools import TOOLS
from integrations.urls import urlpatterns
from tenants.rights import Scope
from tests.guards.world import MARKER, NAMESPACE, PLACE, USER, World
from tests.support import Api, new_tenant


@dataclass(frozen=True)
class Call:
    name: str  # a method and a path, or a tool; {memory} stands for the world's memory
    scope: str
    data: dict | None = None

    def __str__(self):
        return self.name

    def send(self, api, world, *, key=None, **extra):
        data = json.loads(json.dumps(self.data or {}).replace("{memory}", world.ids["memory"])) | extra
        key = api.key if key is None else key
        if self.name in TOOLS:
            params = {"name": self.name, "arguments": data}
            body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            headers = {"Authorization": f"Bearer {key}", "Accept": "application/json, text/event-stream"}
            return api.request("POST", "/mcp", body, headers)
        method, path = self.name.format(**world.ids).split()
        path, body = (path, data) if method in ("POST", "PUT") else (f"{path}?{urlencode(data)}", None)
        return api.request(method, path, body, {"Authorization": f"Token {key}"})


OF_USER = {"user_id": USER}
PING = "GET /v1/ping/"  # It needs no scope, and names only the key's own tenant.
CALLS = [
    Call("POST /v3/memories/add/", "write", {**OF_USER, "messages": [{"role": "user", "content": "Hello."}]}),
    Call("POST /v3/memories/search/", "read", {"filters": OF_USER, "query": "Which gateway?"}),
    Call("POST /v3/memories/", "read", {"filters": OF_USER}),
    Call("GET /v1/memories/{memory}/", "read"),
    Call("GET /v1/memories/{memory}/history/", "read"),
    Call("PUT /v1/memories/{memory}/", "write", {"metadata": {"seen": True}}),
    Call("DELETE /v1/memories/{memory}/", "write"),
    Call("DELETE /v1/memories/", "write", OF_USER),
    Call("GET /v1/entities/", "read"),
    Call("remember", "write", {**PLACE, "content": "It is b.", "entity": "gateway", "key": "host", "value": "b"}),
    Call("search", "read", {**OF_USER, "query": "Which gateway?"}),
    Call("context", "read", {**OF_USER, "query": "Which gateway?"}),
    Call("correct", "write", {"memory_id": "{memory}", "tags": ["seen"]}),
    Call("forget", "write", {"memory_id": "{memory}"}),
]
each_call = pytest.mark.parametrize("call", CALLS, ids=str)


def small_world():
    """For a test that changes it."""
    api = Api.root_of(new_tenant())
    memory = api.remember(f"The gateway is {MARKER}.", entity="gateway", key="host", value=MARKER, **PLACE)["memory"]
    return World(api, {"memory": memory["id"]})


def refused(reply):
    assert reply.status_code < 500, reply.content
    return reply.status_code >= 400 or (b'"jsonrpc"' in reply.content and reply.json()["result"].get("isError", False))


def shown(call, reply, world):
    return [USER] if "entities" in call.name and USER in reply.text else world.traces_in(reply)


def held(world):
    return [(m["id"], m["revision"]) for m in world.api.memories(USER, namespace=NAMESPACE)]


def test_the_table_lists_every_route_and_tool():
    served = {
        f"{method.upper()} /{re.sub('<.*?>', '{memory}', str(pattern.pattern))}"
        for pattern in urlpatterns
        for method in ("get", "post", "put", "patch", "delete")
        if hasattr(getattr(pattern.callback, "view_class", None), method)
    }

    assert served - {PING, "POST /^mcp/?$"} | set(TOOLS) == {call.name for call in CALLS}


@pytest.mark.parametrize("call", [*CALLS, Call(PING, "")], ids=str)
@pytest.mark.parametrize("key", ["", "mp_unknown"])
def test_a_request_without_a_live_key_is_401(world, call, key):
    assert call.send(world.api, world, key=key).status_code == 401


@each_call
def test_all_the_other_scopes_together_are_refused(world, call):
    api = world.api.with_key(*set(Scope.values) - {call.scope})
    writes = world.writes()

    reply = call.send(api, world)

    assert refused(reply)
    assert f"needs the scope '{call.scope}'" in reply.text
    assert world.writes() == writes


@each_call
def test_its_scope_suffices_and_only_a_reader_is_shown_text(world, call):
    world = small_world() if call.scope == "write" else world
    api = world.api.with_key(call.scope)
    writes = world.writes()

    reply = call.send(api, world)

    assert not refused(reply), reply.content
    if call.scope == "read":
        assert shown(call, reply, world)
    else:
        assert world.writes() > writes
        assert set(world.traces_in(reply)) <= set(world.ids.values())


@each_call
@pytest.mark.parametrize("limit", [None, {"namespaces": ["default"]}, {"user_id": "someone else"}], ids=str)
def test_another_tenant_namespace_or_user_is_kept_out(world, call, limit):
    if limit and "namespaces" in limit and "add" in call.name:
        world = small_world()  # It may write to its own namespace, and the shared world must stay as it is.
    outsider = world.api.with_key(**limit) if limit else Api.root_of(new_tenant())
    before = held(world)

    reply = call.send(outsider, world)

    assert refused(reply) or "{memory}" not in f"{call.name} {call.data}"
    assert shown(call, reply, world) == []
    assert held(world) == before


@each_call
def test_an_unknown_option_is_refused_by_name(world, call):
    reply = call.send(world.api, world, userid="x")

    assert refused(reply)
    assert "userid" in reply.text


@pytest.mark.parametrize("path", ["/v1/ping/", "/v2/anything/", "/v3/memories/", "/mcp"])
def test_they_are_api_to_the_middleware_and_the_error_pages(db, path):
    reply = Client(enforce_csrf_checks=True).post(path)
    wrong_host = Client().post(path, headers={"Host": "elsewhere.example"})

    assert reply.json()["status"] in (400, 401)
    assert "Content-Security-Policy" not in reply
    assert wrong_host.json()["errors"][0]["field"] == "Host"


def test_they_are_not_in_the_openapi_schema(db):
    paths = Client().get("/api/v1/schema/?format=json").json()["paths"]

    assert paths
    assert [path for path in paths if not path.startswith("/api/v1/")] == []
