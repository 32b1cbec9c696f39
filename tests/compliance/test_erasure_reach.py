"""Places where an erased or deleted fact could linger, or come back from."""

import pytest

from memories.models import Message
from memories.retrieval.context import building
from tenants.scope import tenant_scope
from tests.support import at_once

CALL = {"id": "c1", "type": "function", "function": {"name": "connect", "arguments": '{"port": 8080}'}}


@pytest.mark.parametrize("deleted_first", [False, True])
def test_erasing_a_memory_removes_the_tool_calls_that_hold_its_value(api, deleted_first):
    calling = {"role": "assistant", "content": None, "tool_calls": [CALL]}
    api.say("The billing service runs on port 8080.", calling, "Thanks.")
    [memory] = api.memories()
    if deleted_first:
        api.delete(f"memories/{memory['id']}/")

    api.post("erasures/", {"memory_id": memory["id"], "wait": True})

    with tenant_scope(api.tenant.id):
        assert list(Message.objects.values_list("content", flat=True)) == ["Thanks."]


def test_an_erased_message_that_is_sent_again_is_not_stored(api):
    message = {"role": "user", "content": "I work at Fabrikam.", "external_id": "m1"}
    api.say(message)
    api.post("erasures/", {"memory_id": api.memories()[0]["id"], "wait": True})

    api.say(message)

    assert (api.memories(), api.get("messages/", user_id="u1")["results"]) == ([], [])


def test_a_fact_that_outlives_an_erased_session_keeps_none_of_its_metadata(api):
    api.say({"role": "user", "content": "I live in Porto.", "metadata": {"ticket": "T-7"}}, session_id="first")
    api.say("I live in Porto.", session_id="second")
    assert api.memories()[0]["metadata"] == {"ticket": "T-7"}

    api.post("erasures/", {"user_id": "u1", "session_id": "first", "wait": True})

    assert api.memories()[0]["metadata"] == {}


def test_a_deletion_during_a_context_leaves_no_copy_in_its_trace(api, monkeypatch):
    memory, fit = api.remember("I work at Fabrikam.")["memory"], building.fit

    def delete_and_fit(**arguments):
        at_once([lambda: api.delete(f"memories/{memory['id']}/")])
        return fit(**arguments)

    monkeypatch.setattr(building, "fit", delete_and_fit)
    context = api.context("Where do I work?")

    assert "Fabrikam" in context["text"]
    assert "Fabrikam" not in str(api.get(f"traces/{context['trace_id']}/"))
