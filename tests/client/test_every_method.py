"""Every method of both clients, through the whole API. Each reply has the fields that its type promises."""

import asyncio
import inspect
from types import UnionType
from typing import Any, get_args, get_origin, is_typeddict
from zipfile import ZipFile

import httpx
import pytest
from django.test import Client as Server
from memplatform_client import AsyncClient, Client
from memplatform_client.operations import Resource, listing, operation

from tests.evaluation.samples import data_set_file
from tests.guards.world import ITEM, MARKER, NAMESPACE, PLACE, USER, build_world
from tests.stubs.webhooks import PUBLIC_URL
from tests.support import at_once

OF_USER = {"user_id": USER}
IN_SESSION = {**OF_USER, "session_id": f"chat-{MARKER}"}


def tour(ids, folder):
    """Each method's name, the ids that it takes and its keywords, in an order in which all succeed."""

    def on(target, *names, **keywords):
        return [(name, [ids[target]], keywords) for name in names]

    def given(*names, **keywords):
        return [(name, [], keywords) for name in names]

    return [
        *given("search", "context", query="Where do I live?", **OF_USER),
        *given("request", method="get", path="memories/", params=OF_USER),
        *given("messages.list", "memories.list", "sessions.list", "conflicts.list", "traces.list", **OF_USER),
        *given("state.list", **IN_SESSION),
        *given("namespaces.list", "keys.list", "erasures.list", "exports.list", "imports.list", page_size=1),
        *given("data_sets.list", "cases.list", "runs.list", "webhooks.list", "tenant.get", "tenant.legal_hold"),
        *given("people.opt_out", "people.legal_hold", "erasures.preview", **OF_USER),
        *given("store.get", namespace=NAMESPACE, **ITEM),
        *given("store.search", "store.labels", namespace=NAMESPACE),
        *given("store.write", writes=[{**ITEM, "value": {"座位": "靠窗"}}]),
        *on("trace", "traces.get"),
        *on("job", "jobs.get", "jobs.retry"),
        *on("erasure", "erasures.get", "erasures.scan"),
        *on("export", "exports.get"),
        *on("export", "exports.download", to=folder / "export.zip"),
        *on("import", "imports.get", "imports.problems"),
        *given("imports.create", file=b"content\nKeeps bees.", user_id="importer", wait=True),
        *given("imports.preview", file=b"content\nKeeps bees.", encoding="utf-8", **PLACE),
        *on("run", "runs.get", "runs.failures"),
        *on("run", "runs.compare", baseline=ids["run"]),
        *on("case", "cases.delete"),
        *given("cases.create", trace_id=ids["search"], answer=MARKER),
        *given("data_sets.upload", file=data_set_file("Hello."), name="new"),
        *given("data_sets.schedule", every_hours=None),
        *given("runs.create", data_set="new", context_tokens=None, wait=True),
        *on("data_set", "data_sets.delete"),
        *on("conflict", "conflicts.get"),
        *on("conflict", "conflicts.resolve", action="keep_existing"),
        *on("memory", "memories.get", "memories.history", "memories.traces", "memories.confirm"),
        *on("memory", "memories.correct", importance=0.9),
        *on("memory", "memories.feedback", verdict="wrong"),
        *on("archived", "memories.restore", "memories.archive", "memories.delete"),
        *given("memories.add", content="Likes tea.", user_id=42),
        *given("messages.add", messages=[{"role": "user", "content": "我住在杭州。"}], user_id=42, wait=True),
        *given("state.put", key="step", value=1, **IN_SESSION),
        *on("state", "state.get", "state.delete"),
        *on("session", "sessions.get", "sessions.close", "sessions.delete"),
        *given("namespaces.put", name="orders"),
        *on("namespace", "namespaces.get"),
        *on("namespace", "namespaces.update", half_life_days=30),
        *given("tenant.update", session_idle_minutes=5),
        *given("tenant.set_legal_hold", held=False),
        *given("people.set_legal_hold", held=False, **OF_USER),
        *given("people.set_opt_out", opted_out=True, user_id="shy"),
        *given("keys.create", name="new", scopes=["read"]),
        *on("key", "keys.revoke"),
        *given("webhooks.create", name="new", url=PUBLIC_URL, enabled=False),
        *on("webhook", "webhooks.get", "webhooks.test", "webhooks.deliveries"),
        *on("webhook", "webhooks.update", enabled=False),
        *on("webhook", "webhooks.delete"),
        *given("exports.create", "erasures.create", user_id=42, wait=True),
    ]


def serve(request):
    def through_django():
        url, headers = request.url.raw_path.decode(), {**request.headers, "host": "testserver"}
        reply = Server().generic(request.method, url, request.read(), headers.pop("content-type", ""), headers=headers)
        return httpx.Response(reply.status_code, headers=dict(reply.headers), content=reply.getvalue())

    return at_once([through_django])[0]  # Django refuses a thread that runs an event loop.


def methods_of(client):
    resources = {"": client} | {f"{name}.": each for name, each in vars(client).items() if isinstance(each, Resource)}
    return {
        prefix + name: (getattr(resource, name), described)
        for prefix, resource in resources.items()
        for name, described in inspect.getmembers(type(resource), lambda each: isinstance(each, operation | listing))
    }


def fits(value, kind):
    if isinstance(kind, UnionType):
        return any(fits(value, each) for each in get_args(kind))
    if is_typeddict(kind):
        fields = {
            name: get_args(each)[0] if name in kind.__optional_keys__ else each
            for name, each in kind.__annotations__.items()
        }
        return (
            isinstance(value, dict)
            and kind.__required_keys__ <= value.keys() <= fields.keys()
            and all(fits(part, fields[name]) for name, part in value.items())
        )
    if get_origin(kind) is list:
        return isinstance(value, list) and all(fits(each, get_args(kind)[0]) for each in value)
    return kind is Any or isinstance(value, int | float if kind is float else get_origin(kind) or kind)


async def settled(result):
    if inspect.isasyncgen(result):
        return [each async for each in result]
    return await result if inspect.isawaitable(result) else list(result) if inspect.isgenerator(result) else result


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_every_method_succeeds_and_returns_its_type(db, worker, kind, tmp_path):
    world = build_world()
    methods = methods_of(kind("http://testserver", world.api.key, max_retries=0, transport=httpx.MockTransport(serve)))
    calls = tour(world.ids, tmp_path)
    assert {name for name, _, _ in calls} == set(methods), "a new method needs a line in the tour"

    with asyncio.Runner() as loop:
        for name, ids, keywords in calls:
            method, described = methods[name]
            reply = loop.run(settled(method(*ids, **keywords)))
            [promised] = get_args(described.describe.__annotations__["return"])
            if isinstance(described, listing):
                assert reply, name
                promised = list[promised]
            assert fits(reply, promised), (name, reply)
    assert "index.html" in ZipFile(tmp_path / "export.zip").namelist()
