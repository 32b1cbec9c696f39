"""mem0's shapes have no kind and no status, so they leave out what would be mistaken for a memory."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.memories.api.test_store import alter, put, sweep


def get(api, path, status=200):
    return api.call("GET", f"/v1/{path}/", status=status, headers={"Authorization": f"Token {api.key}"})


def propose(api):
    api.post("namespaces/", {"name": "default", "requires_approval": True})
    api.remember("Owns a kayak.")
    (proposal,) = api.memories(status="pending")
    return proposal["id"]


def test_users_counts_no_store_items(api):
    api.remember("Likes tea.")
    for user in ("u1", "u2"):
        put(api, "plan", {"text": "Book the ferry"}, ["memories", user])
    assert [(row["name"], row["total_memories"]) for row in get(api, "entities")["results"]] == [("u1", 1)]


@pytest.mark.parametrize("fate", ["waiting", "rejected", "lapsed"])
def test_what_was_never_accepted_has_no_history(api, fate):
    memory_id = propose(api)
    if fate == "rejected":
        api.resolve(api.conflicts()[0]["id"], "keep_existing")
    elif fate == "lapsed":
        alter(api, expires_at=timezone.now() - timedelta(seconds=1))
        sweep(api)
    for path in (f"memories/{memory_id}", f"memories/{memory_id}/history"):
        refusal = str(get(api, path, 404))
        assert "kayak" not in refusal
        assert "history remains" not in refusal


def test_an_approved_proposal_has_its_history(api):
    memory_id = propose(api)
    api.resolve(api.conflicts()[0]["id"], "accept_new")
    history = get(api, f"memories/{memory_id}/history")
    assert [(entry["event"], entry["new_memory"]) for entry in history] == [("ADD", "Owns a kayak.")]
