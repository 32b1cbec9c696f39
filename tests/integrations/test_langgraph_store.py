"""MemplatformStore against a live server, beside LangGraph's own store and under the packages that use one."""

import asyncio
import random
import socket
from uuid import uuid4

import httpx
import pytest
from deepagents.backends import StoreBackend
from langchain.agents import create_agent
from langchain.agents.middleware import ToolErrorMiddleware
from langchain_core.messages import AIMessage
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore
from langmem import create_manage_memory_tool, create_search_memory_tool
from memplatform_client import AuthenticationError, ConnectionFailedError, InvalidRequestError, PermissionDeniedError
from memplatform_client.langgraph import ItemNotStoredError, MemplatformStore

from examples.scripted_model import ScriptedModel

LABELS = ("a", "b", "B", "笔记", "a b%")
KEYS = ("k", "K", "/notes/一.md", " ")
EVERYTHING = 1000


@pytest.fixture
def connect(live_product):
    stores = []

    def connect(**options):
        defaults = {"base_url": live_product.url, "api_key": live_product.key, "namespace": uuid4().hex}
        stores.append(MemplatformStore(**(defaults | options), trust_env=False))
        return stores[-1]

    yield connect
    for store in stores:
        store.close()


def random_value(rng):
    return {
        "n": rng.choice([0, 1, 2.5, -3, "7", True]),
        "doc": {"level": rng.randint(1, 3), "tags": rng.sample(["x", "y"], rng.randint(0, 2))},
        **rng.choice([{}, {"colour": "red"}, {"colour": "红"}, {"colour": None}]),
    }


def random_filter(rng):
    def comparison():
        return {name: rng.randint(0, 3) for name in rng.sample(["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"], 2)}

    parts = [
        {"n": comparison()},
        {"n": rng.choice([0, 1, "7"])},
        {"doc": {"level": comparison()}},
        {"doc": {"tags": rng.choice([[], ["x"], ["x", "y"]])}},
        {"colour": rng.choice(["红", None, {"$ne": "red"}, {"shade": 1}])},
    ]
    return {name: wanted for part in rng.sample(parts, rng.choice([0, 1, 1, 2])) for name, wanted in part.items()}


def random_op(rng, used):
    def path(least, most, labels=LABELS):
        return tuple(rng.choice(labels) for _ in range(rng.randint(least, most)))

    place = rng.choice(used) if used and rng.random() < 0.6 else (path(1, 3), rng.choice(KEYS))
    kind = rng.choices(["put", "delete", "get", "search", "list"], [6, 2, 3, 4, 3])[0]
    if kind == "put":
        used.append(place)
        return PutOp(*place, random_value(rng), index=False)
    if kind == "search":
        return SearchOp(place[0][: rng.randint(0, 2)], random_filter(rng), limit=EVERYTHING)
    if kind == "list":
        ends = rng.sample(["prefix", "suffix"], rng.randint(0, 2))
        conditions = tuple(MatchCondition(end, path(1, 2, (*LABELS, "*", "*"))) for end in ends)
        return ListNamespacesOp(conditions, rng.choice([None, 1, 2]), rng.choice([3, 100]), rng.choice([0, 0, 2]))
    return GetOp(*place) if kind == "get" else PutOp(*place, None)


def comparable(op, result):
    """A store chooses its own order for a search."""
    if isinstance(op, SearchOp):
        return sorted((item.namespace, item.key, repr(item.value)) for item in result)
    return (result.namespace, result.key, repr(result.value)) if result and isinstance(op, GetOp) else result


def expected_of(reference, ops):
    """InMemoryStore goes on listing a namespace that was only read or was emptied, so a fresh one does the listing."""
    fresh = InMemoryStore()
    fresh.batch(PutOp(item.namespace, item.key, item.value) for item in reference.search((), limit=EVERYTHING))
    results = reference.batch(ops)
    return [
        fresh.batch([op])[0] if isinstance(op, ListNamespacesOp) else result
        for op, result in zip(ops, results, strict=True)
    ]


@pytest.mark.parametrize(
    ("seed", "rule"), [(1, {}), (2, {"user_at": 0}), (3, {"user_at": 2, "shared_roots": ["a"]}), (4, {"user_at": None})]
)
def test_random_operations_give_what_langgraphs_own_store_gives(connect, seed, rule):
    rng, used, store, reference = random.Random(seed), [], connect(**rule), InMemoryStore()

    async def run():
        answered = set()
        for _ in range(40):
            ops = [random_op(rng, used) for _ in range(rng.randint(1, 4))]
            results = store.batch(ops) if rng.random() < 0.5 else await store.abatch(ops)
            for op, result, expected in zip(ops, results, expected_of(reference, ops), strict=True):
                assert comparable(op, result) == comparable(op, expected), op
                answered |= {type(op)} if result else set()
        paged = [item for offset in range(0, len(used), 7) for item in store.search((), limit=7, offset=offset)]
        assert comparable(SearchOp(()), paged) == comparable(SearchOp(()), reference.search((), limit=EVERYTHING))
        await store.aclose()
        return answered

    assert asyncio.run(run()) == {GetOp, SearchOp, ListNamespacesOp}


def test_a_query_ranks_what_is_indexed_and_lists_the_rest_last(connect):
    store, place = connect(), ("memories", "ranked")
    store.put(place, "hidden", {"text": "Favourite food is pizza"}, index=False)
    store.put(place, "car", {"text": "Drives an old hatchback", "note": "Favourite food? Pizza"}, index=["text"])
    store.put(place, "food", {"items": [{"text": "Loves eating ramen and dumplings"}]}, index=["items[*].text"])
    store.put(place, "zh", {"text": "对花生过敏", "lang": "zh"})

    results = store.search(place, query="What food do they like?")

    assert (results[0].key, results[-1].key, results[-1].score) == ("food", "hidden", None)
    assert store.search(place, query="有什么过敏？", limit=1)[0].key == "zh"
    assert [item.key for item in store.search(("memories",), query="food", filter={"lang": "zh"})] == ["zh"]
    assert len(store.search(place, query="A pasted document. " * 2000)) == 4


def test_a_ttl_is_in_minutes_and_may_be_the_default(connect):
    store, place = connect(ttl={"default_ttl": 0.00002}), ("memories", "brief")
    store.put(place, "gone", {"n": 1})
    store.put(place, "minutes", {"n": 1}, ttl=0.9)
    store.put(place, "lasting", {"n": 1}, ttl=None)

    assert [item.key for item in store.search(place)] == ["minutes", "lasting"]


def test_what_cannot_be_kept_exactly_raises(connect, live_product):
    store, place = connect(), ("memories", uuid4().hex)
    for value in ({"pair": (1, 2)}, {1: "one"}, {"n": float("nan")}, {"raw": b"x"}, {"half": "\ud800"}):
        with pytest.raises(ValueError, match="must be JSON"):
            store.put(place, "a", value)
    with pytest.raises(InvalidRequestError, match="secret"):
        store.put(place, "a", {"password": "hunter2"})
    with live_product.client() as http:
        http.put("/api/v1/people/opt-out/", json={"user_id": place[1], "opted_out": True}).raise_for_status()
    with pytest.raises(ItemNotStoredError):
        store.put(place, "a", {"n": 1})
    assert store.search(place) == []


def test_failing_open_covers_recall_alone_and_only_when_asked(connect, caplog):
    place = ("memories", "ada")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        down = {"base_url": f"http://127.0.0.1:{refusing.getsockname()[1]}", "max_retries": 0}
        strict, lenient = connect(**down), connect(**down, fail_open=True)

        assert lenient.search(place, query="tea") == asyncio.run(lenient.asearch(place, query="tea")) == []
        assert "nothing was recalled" in caplog.text
        for call in (
            lambda: strict.search(place, query="tea"),
            lambda: lenient.search(place),
            lambda: lenient.get(place, "a"),
            lambda: lenient.put(place, "a", {}),
            lenient.list_namespaces,
        ):
            with pytest.raises(ConnectionFailedError):
                call()
    with pytest.raises(AuthenticationError):
        connect(api_key="mp_unknown", fail_open=True).search(place, query="tea")


def test_a_recall_that_fails_open_gets_one_short_attempt(connect):
    patience = []

    def hang(request):
        patience.append(request.extensions["timeout"]["read"])
        raise httpx.ReadTimeout("no reply")

    store = connect(fail_open=True, fail_open_timeout=2, transport=httpx.MockTransport(hang))

    assert store.search(("memories",), query="tea") == asyncio.run(store.asearch(("memories",), query="tea")) == []
    assert patience == [2, 2]


@pytest.mark.parametrize("user_at", [0, 1, 2])
def test_a_bound_key_reaches_only_its_users_items_and_shared_ones(connect, memplatform, user, user_at):
    def place(owner):
        return (*("app", "notes")[:user_at], owner, "end")

    rule = {"namespace": uuid4().hex, "user_at": user_at, "shared_roots": ["docs"]}
    own, theirs, shared = place(user), place(f"{user}-2"), ("docs", "end")
    everyones = connect(**rule)
    everyones.batch(PutOp(each, "k", {"text": "Likes tea"}) for each in (own, theirs, shared))
    key = memplatform.keys.create(name="bound", scopes=["read", "write"], user_id=user)["api_key"]
    bound = connect(api_key=key, **rule)

    for options in ({}, {"query": "tea"}, {"filter": {"text": "Likes tea"}}):
        assert {item.namespace for item in bound.search((), **options)} == {own, shared}
    for options in ({}, {"suffix": ("end",)}, {"prefix": ("*",)}):
        assert set(bound.list_namespaces(**options)) == {own, shared}
    assert set(bound.list_namespaces(max_depth=user_at + 1)) == {own[:-1], shared[: user_at + 1]}
    assert bound.list_namespaces(suffix=theirs[user_at:]) == []
    for call in (
        lambda: bound.get(theirs, "k"),
        lambda: bound.search(theirs),
        lambda: bound.list_namespaces(prefix=theirs),
        lambda: bound.put(theirs, "k", {}),
        lambda: bound.delete(theirs, "k"),
        lambda: bound.delete(shared, "k"),
    ):
        with pytest.raises(PermissionDeniedError):
            call()
    for other_rule in ({"user_at": None}, {"user_at": user_at + 1}, {"shared_roots": [theirs[0]]}):
        assert theirs not in connect(api_key=key, **rule | other_rule).list_namespaces()
    assert [item.value for item in everyones.search(())] == [{"text": "Likes tea"}] * 3


def test_a_refusal_can_go_to_the_model_and_the_run_goes_on(connect):
    store, place = connect(), ("memories", "ada")
    call = {"name": "manage_memory", "args": {"content": "My password is hunter2"}, "id": "1"}
    model = ScriptedModel(replies=[AIMessage("", tool_calls=[call]), "I cannot keep that."])
    refusals = ToolErrorMiddleware(lambda error, _: error.detail if isinstance(error, InvalidRequestError) else None)

    create_agent(model, [create_manage_memory_tool(place)], middleware=[refusals], store=store).invoke(
        {"messages": "Remember my password."}
    )

    assert "nothing was stored" in model.prompts[-1][-1].text
    assert store.search(place) == []


def test_langmems_tools_create_find_update_and_delete(connect):
    store, namespace, config = connect(), ("memories", "{user}"), {"configurable": {"user": "ada"}}
    manage, search = (
        create_manage_memory_tool(namespace, store=store),
        create_search_memory_tool(namespace, store=store),
    )
    manage.invoke({"content": "Works night shifts as a nurse"}, config)
    key = manage.invoke({"content": "Prefers a window seat"}, config).split()[-1]

    assert "window" in search.invoke({"query": "Where do they sit on a plane?", "limit": 1}, config)
    assert search.invoke({"query": "seat"}, {"configurable": {"user": "bo"}}) == "[]"
    manage.invoke({"action": "update", "id": key, "content": "Prefers an aisle seat"}, config)
    assert store.get(("memories", "ada"), key).value == {"content": "Prefers an aisle seat"}
    manage.invoke({"action": "delete", "id": key}, config)
    assert "seat" not in search.invoke({"query": "seat"}, config)


def test_deepagents_keeps_its_files_there(connect):
    store, place = connect(user_at=0), ("ada", "filesystem")
    files = StoreBackend(store=store, namespace=lambda _: place)
    large = "".join(f"Line {n}:\t第{n}行  \r\n" for n in range(8000)).encode()
    assert files.write("/notes/plan.md", "# Plan\nBook the ferry\n").error is None
    assert files.edit("/notes/plan.md", "ferry", "train").error is None
    files.upload_files([("/large.txt", large), ("/image.bin", bytes(range(256)))])
    page = store.get(place, "/notes/plan.md").value
    store.batch(PutOp(place, f"/many/{n}.md", page, index=False) for n in range(105))

    assert [file.content for file in files.download_files(["/large.txt", "/image.bin"])] == [large, bytes(range(256))]
    assert "Book the train" in files.read("/notes/plan.md").file_data["content"]
    assert [match["path"] for match in files.grep("train", "/notes/").matches] == ["/notes/plan.md"]
    assert len({entry["path"] for entry in files.ls("/many/").entries}) == 105
    assert files.delete("/many").error is None
    assert [match["path"] for match in files.glob("**/*.md").matches] == ["/notes/plan.md"]
