"""The SDK's own client against the running product."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager
from uuid import uuid4

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest.fixture
def user():
    return f"user-{uuid4().hex}"


@asynccontextmanager
async def connected(product, key=None, mode="auto"):
    headers = {"Authorization": f"Bearer {key or product.key}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=90) as http,
        Client(streamable_http_client(f"{product.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_memory_is_remembered_found_corrected_and_forgotten(live_product, user, mode):
    async def use():
        async with connected(live_product, mode=mode) as client:
            remembered = await call(client, "remember", user_id=user, content="我住在北京。", kind=None)
            memory_id = remembered["memory"]["id"]
            assert remembered["outcome"] == "created"
            [found] = (await call(client, "search", user_id=user, query="我住在哪里？"))["results"]
            assert (found["id"], found["type"], found["content"]) == (memory_id, "memory", "我住在北京。")

            await call(client, "correct", memory_id=memory_id, content="我住在南京。")
            text = (await call(client, "context", user_id=user, query="我住在哪里？"))["text"]
            assert "南京" in text
            assert "北京" not in text

            await call(client, "forget", memory_id=memory_id)
            assert (await call(client, "search", user_id=user, query="我住在哪里？"))["results"] == []

    asyncio.run(use())


def test_tools_describe_their_arguments_and_refuse_bad_ones(live_product, user):
    async def use():
        async with connected(live_product) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert list(tools) == ["remember", "search", "context", "correct", "forget"]
            assert [name for name, tool in tools.items() if tool.annotations.read_only_hint] == ["search", "context"]
            schema = tools["search"].input_schema
            assert schema["required"] == ["query", "user_id"]
            assert schema["properties"]["top_k"].items() >= {"type": "integer", "minimum": 1, "maximum": 200}.items()

            assert "top_k: " in await refusal(client, "search", user_id=user, query="tea", top_k=0)
            assert "user_id: " in await refusal(client, "search", query="tea")
            assert "shared: Unknown" in await refusal(client, "remember", user_id=user, content="Hi.", shared=True)
            assert "memory_id: " in await refusal(client, "forget", memory_id="the last one")
            assert "no such memory" in await refusal(client, "correct", memory_id=str(uuid4()), content="Hi.")

    asyncio.run(use())


def test_a_bound_key_need_not_name_its_user_and_cannot_name_another(live_product, user):
    with live_product.client() as api:
        key = api.post("/api/v1/keys/", json={"name": "own", "scopes": ["read", "write"], "user_id": user}).json()

    async def use():
        async with connected(live_product) as root, connected(live_product, key["api_key"]) as bound:
            theirs = (await call(root, "remember", user_id=f"{user}-2", content="Keeps bees."))["memory"]["id"]
            await call(bound, "remember", content="Keeps hens.")
            assert (await bound.list_tools()).tools[0].input_schema["required"] == ["content"]

            # More calls at once than there are threads for tools, under two keys.
            asked = [(bound, {}), (root, {"user_id": f"{user}-2"})] * 25
            replies = await asyncio.gather(*(call(each, "search", query="Keeps", **owner) for each, owner in asked))
            found = [[result["content"] for result in reply["results"]] for reply in replies]
            assert found == [["Keeps hens."], ["Keeps bees."]] * 25

            for tool, arguments in [("remember", {"content": "Hi."}), ("search", {"query": "bees"}), ("context", {})]:
                assert "bound to another user" in await refusal(bound, tool, user_id=f"{user}-2", **arguments)
            assert "no such memory" in await refusal(bound, "forget", memory_id=theirs)

    asyncio.run(use())


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://localhost:6274"}, 200),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "elsewhere.example"}, 400),
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer mp_unknown"}, 401),
    ],
    ids=str,
)
def test_the_key_the_host_and_the_origin_are_checked(live_product, headers, status):
    with live_product.client() as api:
        assert api.post("/mcp", json=PING, headers=ACCEPT | headers).status_code == status


def test_there_is_no_event_stream(live_product):
    with live_product.client() as api:
        assert api.get("/mcp", headers={"Accept": "text/event-stream"}).status_code == 405


def test_the_routes_load_without_the_sdk():
    script = "import sys, django; django.setup(); import memplatform.urls; print({'mcp', 'a2wsgi'} & set(sys.modules))"

    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)

    assert loaded.stdout.strip() == "set()"
