import pytest

from tests.support import at_once


def names(api):
    return [namespace["name"] for namespace in api.get("namespaces/")["results"]]


def test_a_namespace_is_created_by_its_first_write_and_not_by_a_read(api):
    assert api.memories(namespace="unused") == []
    api.remember("Owns a kayak.", namespace="爱好")

    assert names(api) == ["default", "爱好"]


def test_first_writes_at_once_create_one_namespace(api):
    at_once([lambda n=n: api.remember("Owns a kayak.", namespace="hobbies", user_id=f"u{n}") for n in range(4)])

    assert names(api) == ["default", "hobbies"]


def test_a_limited_key_cannot_tell_a_hidden_namespace_from_a_missing_one(api):
    api.remember("Owns a kayak.", namespace="hidden")
    limited = api.with_key(namespaces=["support"])

    for name in ("hidden", "missing", None):
        limited.post("memories/", {"user_id": "u1", "content": "Owns a canoe.", "namespace": name}, status=404)
    for name in ("hidden", "missing"):
        limited.get("memories/", user_id="u1", namespace=name, expect=404)

    assert limited.remember("Owns a raft.", namespace="support")["outcome"] == "created"
    assert names(limited) == ["support"]
    assert "missing" not in names(api)


def test_a_limited_key_cannot_write_through_a_session_of_another_namespace(api):
    api.say("Hello.", namespace="hidden")
    body = {"user_id": "u1", "session_id": "s1", "messages": [{"role": "user", "content": "Hi."}]}

    api.with_key(namespaces=["default"]).post("messages/", body, status=404)


def test_a_policy_changes_in_part_and_null_lifts_a_limit(api):
    created = api.post("namespaces/", {"name": "support", "ttl_seconds": 60, "requires_approval": True})

    changed = api.patch(f"namespaces/{created['id']}/", {"ttl_seconds": None})

    assert (created["ttl_seconds"], created["requires_approval"]) == (60, True)
    assert changed == {**created, "ttl_seconds": None}


@pytest.mark.parametrize("seconds", [0, -1, 2**31, "soon"])
def test_a_senseless_limit_is_refused_by_name(api, seconds):
    refusal = api.post("namespaces/", {"name": "support", "ttl_seconds": seconds}, status=400)

    assert refusal["errors"][0]["field"] == "ttl_seconds"
