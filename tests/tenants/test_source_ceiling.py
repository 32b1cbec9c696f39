"""A key neither claims nor changes anything more trusted than its ceiling."""

import pytest


def plan(api, value, **fields):
    return api.remember(f"Is on the {value} plan.", key="plan", value=value, **fields)


def test_a_write_cannot_claim_more_and_is_capped_by_default(api):
    tool = api.with_key(source_ceiling="tool")

    tool.post("memories/", {"user_id": "u1", "content": "Is on the gold plan.", "source": "user"}, status=403)

    assert plan(tool, "gold")["memory"]["source"] == "tool"


def test_what_is_extracted_is_capped(api):
    api.with_key(source_ceiling="tool").say("I live in Lisbon.")

    assert [memory["source"] for memory in api.memories()] == ["tool"]


def test_a_request_to_forget_does_not_reach_above_the_ceiling(api):
    api.say("I live in Lisbon.")

    job = api.with_key(source_ceiling="tool").say("Forget where I live.")

    assert "less_trusted" in [decision["reason"] for decision in job["decisions"]]
    assert len(api.known()) == 1


@pytest.mark.parametrize(
    ("method", "suffix", "body"), [("PATCH", "", {"value": "free"}), ("DELETE", "", None), ("POST", "confirm/", None)]
)
def test_a_more_trusted_memory_cannot_be_changed(api, method, suffix, body):
    memory = plan(api, "gold", source="system")["memory"]
    path = f"memories/{memory['id']}/"

    api.with_key().call(method, path + suffix, body, status=403)

    assert api.get(path) == memory
    api.call(method, path + suffix, body)


def test_a_correction_cannot_raise_the_source(api):
    agent = api.with_key()

    agent.patch(f"memories/{plan(agent, 'gold')['memory']['id']}/", {"source": "system"}, status=403)


def test_a_review_cannot_unseat_a_more_trusted_memory(api):
    plan(api, "free", source="system")
    agent = api.with_key()
    claim = plan(agent, "gold")

    agent.post(f"memories/{claim['memory']['id']}/confirm/", status=403)
    agent.resolve(claim["conflict_id"], "accept_new", status=403)
    agent.resolve(claim["conflict_id"], "correct", memory={"value": "silver"}, status=403)

    assert api.known() == ["Is on the free plan."]
    assert agent.resolve(claim["conflict_id"], "keep_existing")["status"] == "resolved"


@pytest.mark.parametrize("action", ["accept_new", "keep_existing", "delete"])
def test_a_review_cannot_decide_on_a_more_trusted_claim(api, action):
    api.post("namespaces/", {"name": "default", "requires_approval": True})
    claim = plan(api, "gold", source="user")

    api.with_key(source_ceiling="tool").resolve(claim["conflict_id"], action, status=403)

    assert len(api.conflicts()) == 1
