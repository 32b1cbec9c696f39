import pytest

from tests.support import at_once


def day(api, value, source, **fields):
    return api.remember(f"Has reached day {value}.", key="day", value=value, source=source, **fields)


@pytest.fixture
def conflict_id(api):
    day(api, 8, "system")
    return day(api, 20, "user")["conflict_id"]


def test_a_less_trusted_value_waits_and_the_standing_one_shows_as_disputed(api, conflict_id):
    (item,), (result,) = api.conflicts(), api.search("Which day?")

    assert (item["id"], item["type"], item["reason"]) == (conflict_id, "contradiction", "less_trusted")
    assert (item["existing"]["value"], item["memory"]["value"]) == (8, 20)
    assert "day 8" in item["question"]
    assert "day 20" in item["question"]
    assert (result["content"], result["disputed"]) == ("Has reached day 8.", True)


def test_saying_it_again_opens_no_second_item(api, conflict_id):
    assert day(api, 20, "user")["conflict_id"] == conflict_id
    assert len(api.conflicts()) == 1


@pytest.mark.parametrize(
    ("action", "fields", "value"),
    [("keep_existing", {}, 8), ("accept_new", {}, 20), ("delete", {}, 8), ("correct", {"memory": {"value": 9}}, 9)],
)
def test_each_action_leaves_one_undisputed_value(api, conflict_id, action, fields, value):
    api.resolve(conflict_id, action, **fields)

    assert [(m["content"], m["disputed"]) for m in api.memories()] == [(f"Has reached day {value}.", False)]
    assert api.conflicts() == []


def test_keep_both_is_not_offered_on_a_single_valued_slot(api, conflict_id):
    assert "keep_both" not in api.conflicts()[0]["actions"]
    api.resolve(conflict_id, "keep_both", status=400)


def test_of_two_reviewers_on_one_item_only_one_wins(api, conflict_id):
    path = f"conflicts/{conflict_id}/resolve/"

    replies = at_once([lambda a=a: api.request("POST", path, {"action": a}) for a in ("accept_new", "keep_existing")])

    assert sorted(reply.status_code for reply in replies) == [200, 409]


def test_the_system_catching_up_settles_the_item(api, conflict_id):
    day(api, 20, "system")

    assert (api.conflicts(), api.known()) == ([], ["Has reached day 20."])


def test_trust_does_not_depend_on_the_order_of_arrival(api):
    day(api, 20, "user", stated_at="2026-02-01T00:00:00Z")
    day(api, 8, "system", stated_at="2026-01-01T00:00:00Z")

    assert (api.known(), api.known(status="pending")) == (["Has reached day 8."], ["Has reached day 20."])
    assert len(api.conflicts()) == 1


def test_a_correction_beats_all_said_before_it_and_then_ranks_as_the_record_did(api):
    memory_id = day(api, 3, "user", stated_at="2026-01-01T00:00:00Z")["memory"]["id"]
    api.patch(f"memories/{memory_id}/", {"value": 4})

    assert day(api, 5, "system", stated_at="2026-01-02T00:00:00Z")["outcome"] == "historical"
    assert day(api, 3, "user", stated_at="2026-01-01T00:00:00Z")["outcome"] == "rejected"
    assert day(api, 6, "user")["outcome"] == "replaced"


def test_a_namespace_that_needs_approval_serves_nothing_until_it_is_given(api):
    api.post("namespaces/", {"name": "default", "requires_approval": True})
    (decision,) = api.say("I live in Graz.")["decisions"]
    assert (decision["outcome"], api.conflicts()[0]["type"], api.found("Graz")) == ("pending", "approval", "")

    api.post(f"memories/{decision['memory']['id']}/confirm/")

    assert (api.found("Graz"), api.conflicts()) == ("Lives in Graz.", [])


@pytest.mark.parametrize(("action", "left"), [("keep_both", ["billing", "search"]), ("accept_new", ["search"])])
def test_two_services_on_one_port_reach_a_person(api, action, left):
    api.post("namespaces/", {"name": "default", "unique_keys": ["port"]})
    api.remember("Billing is on 8080.", entity="billing", key="port", value=8080)
    clash = api.remember("Search is on 8080.", entity="search", key="port", value="8080")
    assert (clash["outcome"], api.conflicts(type="uniqueness")[0]["id"]) == ("pending", clash["conflict_id"])

    api.resolve(clash["conflict_id"], action)

    assert sorted(memory["entity"] for memory in api.memories()) == left


def test_feedback_moves_confidence_and_wrong_sends_the_record_to_review(api):
    path = f"memories/{day(api, 8, 'user')['memory']['id']}/feedback/"

    helpful = api.post(path, {"verdict": "helpful"})
    wrong = api.post(path, {"verdict": "wrong", "comment": "They are on day 9."})

    assert wrong["confidence"] < 0.8 < helpful["confidence"]
    assert (helpful["needs_review"], wrong["needs_review"]) == (False, True)
    assert [(item["type"], item["comment"]) for item in api.conflicts()] == [("feedback", "They are on day 9.")]


def test_the_reads_that_served_a_memory_can_be_listed(api):
    memory_id = day(api, 8, "user")["memory"]["id"]
    trace_id = api.post("search/", {"user_id": "u1", "query": "Which day?"})["trace_id"]
    api.search("Which day?", include=["messages"])

    assert [trace["id"] for trace in api.get(f"memories/{memory_id}/traces/")["results"]] == [trace_id]


@pytest.mark.parametrize("safety", [False, True])
def test_new_words_around_the_same_value_do_not_slip_past_the_reviewer(api, safety):
    memory = api.remember("Avoids peanuts.", key="avoids", value="peanuts", safety=safety)["memory"]
    api.post("namespaces/", {"name": "default", "requires_approval": not safety})
    path, words = f"memories/{memory['id']}/", {"content": "May eat peanuts after all.", "value": "peanuts"}

    api.with_key("read", "write").patch(path, words, status=403)

    assert api.known() == ["Avoids peanuts."]
    assert api.patch(path, words)["content"] == words["content"]
