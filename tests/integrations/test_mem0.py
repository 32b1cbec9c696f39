"""mem0's own client, unmodified, against the running product."""

import asyncio
import os
import tempfile
from uuid import uuid4

import pytest

os.environ["MEM0_TELEMETRY"] = "False"
os.environ.setdefault("MEM0_DIR", tempfile.mkdtemp(prefix="mem0-"))

from mem0 import AsyncMemoryClient, MemoryClient
from mem0.client.types import AddMemoryOptions, DeleteAllMemoryOptions
from mem0.exceptions import AuthenticationError, MemoryNotFoundError, ValidationError


@pytest.fixture(scope="module")
def client(live_product):
    return MemoryClient(api_key=live_product.key, host=live_product.url)


@pytest.fixture
def user():
    return f"user-{uuid4().hex}"


def keep(client, user, text, **options):
    return client.add(text, user_id=user, infer=False, **options)["results"][0]["id"]


def listed(client, user, **filters):
    return sorted(memory["memory"] for memory in client.get_all(filters={"user_id": user, **filters})["results"])


def with_key(product, **fields):
    with product.client() as api:
        key = api.post("/api/v1/keys/", json={"name": "test", "scopes": ["read", "write"], **fields}).json()["api_key"]
    return MemoryClient(api_key=key, host=product.url)


def test_a_conversation_is_learned_with_its_ids_metadata_and_time(client, user):
    turns = [{"role": "user", "content": "I live in Lisbon."}, {"role": "assistant", "content": "I live in Mars."}]
    ids = {"user_id": user, "agent_id": "travel", "run_id": "r1"}

    added = client.add(turns, **ids, metadata={"app": "web"}, timestamp=1_700_000_000, async_mode=False)

    [result] = added["results"]
    assert (added["status"], result["event"]) == ("SUCCEEDED", "ADD")
    memory = client.get(result["id"])
    assert "Lisbon" in memory["memory"]
    assert memory.items() >= {**ids, "metadata": {"app": "web"}, "created_at": "2023-11-14T22:13:20Z"}.items()
    [found] = client.search("Where do I live?", filters={**ids, "metadata": {"app": "web"}})["results"]
    assert found == {**memory, "score": found["score"]}
    assert 0 < found["score"] <= 1


def test_history_runs_from_the_replaced_value_through_corrections(client, user):
    old = keep(client, user, "我住在北京。")
    [moved] = client.add("我住在上海。", user_id=user, infer=False)["results"]

    assert client.update(moved["id"], text="我住在杭州。", metadata={"checked": True})["memory"] == "我住在杭州。"

    assert moved["event"] == "UPDATE"
    assert [(entry["event"], entry["old_memory"], entry["new_memory"]) for entry in client.history(moved["id"])] == [
        ("ADD", None, "我住在北京。"),
        ("UPDATE", "我住在北京。", "我住在上海。"),
        ("UPDATE", "我住在上海。", "我住在杭州。"),
    ]
    with pytest.raises(MemoryNotFoundError, match="superseded"):
        client.get(old)


def test_a_deleted_memory_leaves_events_and_no_text(client, user):
    memory_id = keep(client, user, "Keeps bees on the roof.")

    client.delete(memory_id)

    history = client.history(memory_id)
    assert [entry["event"] for entry in history] == ["ADD", "DELETE"]
    assert "bees" not in str(history)
    for missing in (memory_id, "not-an-id"):
        with pytest.raises(MemoryNotFoundError):
            client.get(missing)


def test_without_inference_other_speakers_do_not_replace_the_users_facts(client, user):
    turns = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "I live in Lisbon."},
        {"role": "user", "name": "Bo", "content": "I live in Oslo."},
        {"role": "assistant", "content": "I live in Rome."},
    ]

    client.add(turns, AddMemoryOptions(filters={"user_id": user}, infer=False))

    assert listed(client, user) == ["I live in Lisbon.", "I live in Oslo.", "I live in Rome."]


def test_pages_hold_each_memory_once(client, user):
    ids = [keep(client, user, f"Note number {number}.") for number in range(5)]

    pages = [client.get_all(filters={"user_id": user}, page=page, page_size=2) for page in (1, 2, 3, 4)]

    assert [memory["id"] for page in pages for memory in page["results"]] == ids[::-1]
    assert [(page["count"], bool(page["next"])) for page in pages] == [(5, True), (5, True), (5, False), (5, False)]


def test_filters_narrow_searches_and_lists_alike(client, user):
    tea = keep(client, user, "I like green tea.", agent_id="a", run_id="1", metadata={"n": 1}, timestamp=1_700_000_000)
    desk = keep(client, user, "The desk is by the window.", agent_id="b", metadata={"n": 2})
    cases = [
        ({"agent_id": "a"}, {tea}),
        ({"agent_id": {"in": ["a", "b"]}}, {tea, desk}),
        ({"run_id": "1"}, {tea}),
        ({"run_id": "*"}, {tea}),
        ({"categories": {"contains": "preference"}}, {tea}),  # as DeerFlow sends it
        ({"categories": {"contains": "sports"}}, set()),
        ({"metadata": {"n": {"gt": 1}}}, {desk}),
        ({"created_at": {"gte": "2024-01-01"}}, {desk}),
        ({"created_at": {"gte": "2023-11-14", "lte": "2023-11-14"}}, {tea}),
        ({"created_at": {"gt": "2023-11-14"}}, {desk}),
    ]
    for clause, expected in cases:
        filters = {"AND": [{"user_id": user}, clause]}
        for reply in (client.get_all(filters=filters), client.search("tea or desk", filters=filters, threshold=0)):
            assert {memory["id"] for memory in reply["results"]} == expected, clause
    assert client.get_all(filters={"user_id": user}, end_date="2023-11-14", fields=["memory"])["results"] == [
        {"id": tea, "memory": "I like green tea."}
    ]
    assert client.search("tea", filters={"user_id": user}, threshold=1)["results"] == []
    assert [memory["id"] for memory in client.search("tea", filters={"user_id": user}, top_k=1)["results"]] == [tea]


def test_an_expiration_date_is_kept_cleared_and_obeyed(client, user):
    memory_id = keep(client, user, "Parked on level three.", expiration_date="2999-01-31")
    assert client.get(memory_id)["expiration_date"] == "2999-01-31"
    assert client.update(memory_id, expiration_date=None)["expiration_date"] is None

    client.update(memory_id, expiration_date="2020-01-01")

    assert listed(client, user) == []


def test_delete_all_takes_only_what_it_names(client, user):
    for text, agent in [("Note one.", "a"), ("Note two.", "b"), ("Note three.", "c")]:
        keep(client, user, text, agent_id=agent)
    replaced = keep(client, user, "I live in Lisbon.", agent_id="a")
    keep(client, user, "I live in Porto.", agent_id="a")
    keep(client, f"{user}-2", "Note one.", agent_id="a")

    client.delete_all(user_id=user, agent_id="a")
    client.delete_all(DeleteAllMemoryOptions(filters={"user_id": user, "agent_id": "b"}))

    assert listed(client, user) == ["Note three."]
    assert "Lisbon" not in str(client.history(replaced))
    client.delete_all(user_id=user)
    assert (listed(client, user), listed(client, f"{user}-2")) == ([], ["Note one."])


def test_delete_all_deletes_nothing_if_one_memory_is_above_the_keys_ceiling(live_product, client, user):
    keep(client, user, "Note one.")
    with live_product.client() as api:
        api.post("/api/v1/memories/", json={"user_id": user, "content": "Is on day 8.", "source": "system"})

    with pytest.raises(AuthenticationError, match="ceiling"):
        with_key(live_product, source_ceiling="user").delete_all(user_id=user)

    assert listed(client, user) == ["Is on day 8.", "Note one."]


@pytest.mark.parametrize(
    "owner", [{}, {"agent_id": "a"}, {"user_id": "*"}, {"user_id": ""}, {"user_id": {"ne": "x"}}], ids=str
)
def test_an_absent_or_wildcard_user_is_never_everyone(client, owner):
    for call in (
        lambda: client.add("Hello.", filters=owner),
        lambda: client.search("tea", filters=owner),
        lambda: client.get_all(filters=owner),
        lambda: client.delete_all(filters=owner),
    ):
        with pytest.raises(ValidationError, match=r"^user_id: "):
            call()


def test_what_is_not_supported_is_named_in_the_clients_error(client, user):
    memory_id, own = keep(client, user, "Note one."), {"user_id": user}
    calls = {
        "custom_instructions": lambda: client.add("Hi.", user_id=user, custom_instructions="Only food."),
        "app_id": lambda: client.add("Hi.", user_id=user, app_id="x"),
        "expiration_date": lambda: client.add("Hi.", user_id=user, expiration_date="2999-01-01"),
        "reference_date": lambda: client.search("tea", filters=own, reference_date="2024-01-01"),
        "show_expired": lambda: client.get_all(filters=own, show_expired=True),
        "'OR'": lambda: client.get_all(filters={"OR": [own, {"agent_id": "a"}]}),
        "'user_id'": lambda: client.get_all(filters={"AND": [own, {"user_id": "other"}]}),
        "timestamp": lambda: client.update(memory_id, timestamp=1),
        "delete_linked": lambda: client.delete(memory_id, delete_linked=True),
        "erasures": lambda: client.delete_users(user_id=user),
        "version": lambda: client.search("tea", filters=own, version="v1"),
        "enable_graph": lambda: client.add("Hi.", user_id=user, enable_graph=True),
        "This part": client.project.get,
        "part of": lambda: client.get_webhooks(client.project_id),
        "mem0's API": lambda: client.batch_delete([{"memory_id": memory_id}]),
    }
    for named, call in calls.items():
        with pytest.raises(ValidationError, match="supported") as raised:
            call()
        assert named in str(raised.value)
    assert listed(client, user) == ["Note one."]


def test_options_that_ask_for_what_happens_anyway_are_accepted(client, user):
    usual = {"version": "v2", "output_format": "v1.1", "enable_graph": False}
    memory_id = keep(client, user, "I like green tea.", immutable=False, **usual)

    own = {"user_id": user}
    for reply in (client.search("tea", filters=own, top_k=1, **usual), client.get_all(filters=own, **usual)):
        assert [memory["id"] for memory in reply["results"]] == [memory_id]


def test_a_bound_key_reaches_and_lists_only_its_user(live_product, client, user):
    theirs = keep(client, f"{user}-2", "Note two.", agent_id="secret")
    bound = with_key(live_product, user_id=user)
    keep(bound, user, "Note one.", agent_id="travel", run_id="r1")

    entities = [(each["type"], each["name"], each["total_memories"]) for each in bound.users()["results"]]

    assert entities == [("user", user, 1), ("run", "r1", 1), ("agent", "travel", 1)]
    assert {user, f"{user}-2"} <= {each["name"] for each in client.users()["results"]}
    with pytest.raises(AuthenticationError, match="bound to another user"):
        listed(bound, f"{user}-2")
    with pytest.raises(MemoryNotFoundError):
        bound.get(theirs)


def test_a_user_who_opted_out_is_not_stored_and_the_chat_goes_on(live_product, client, user):
    with live_product.client() as api:
        api.put("/api/v1/people/opt-out/", json={"user_id": user, "opted_out": True})

    assert client.add("I live in Lisbon.", user_id=user).items() >= {"results": [], "stored": False}.items()


def test_a_wrong_key_fails_at_once(live_product):
    with pytest.raises(ValueError, match="unknown, expired or revoked"):
        MemoryClient(api_key="mp_unknown", host=live_product.url)


def test_the_async_client_does_the_same(live_product, user):
    async def use():
        async with AsyncMemoryClient(api_key=live_product.key, host=live_product.url) as client:
            memory_id = (await client.add("I live in Lisbon.", user_id=user, async_mode=False))["results"][0]["id"]
            await client.update(memory_id, text="Lives in Porto.")
            assert (await client.get(memory_id))["memory"] == "Lives in Porto."
            assert (await client.search("home", filters={"user_id": user}))["results"][0]["id"] == memory_id
            assert len(await client.history(memory_id)) == 2
            assert user in [each["name"] for each in (await client.users())["results"]]
            await client.delete(memory_id)
            await client.delete_all(user_id=user)
            assert (await client.get_all(filters={"user_id": user}, page=1, page_size=1))["count"] == 0

    asyncio.run(use())
