import pytest

from tests.support import at_once

LISBON = {"external_id": "m1", "role": "user", "name": "Ada", "content": "Hello! I moved to Lisbon last month."}


def stored(api, **query):
    return api.get("messages/", user_id="u1", **query)["results"]


def test_a_statement_becomes_a_memory_that_quotes_its_evidence(api):
    (decision,) = api.say(LISBON, agent_id="concierge", run_id="r1", namespace="profile")["decisions"]

    memory = decision["memory"]
    (evidence,) = memory["evidence"]
    assert decision["outcome"] == "created"
    assert (memory["entity"], memory["key"], memory["value"]) == ("Ada", "home", "Lisbon")
    assert (memory["namespace"], memory["agent_id"], memory["run_id"]) == ("profile", "concierge", "r1")
    assert evidence["external_id"] == "m1"
    assert evidence["quote"] == LISBON["content"][evidence["start"] : evidence["end"]]
    assert "moved to Lisbon" in evidence["quote"]


def test_without_wait_the_job_gives_the_same_later(api):
    accepted = api.post("messages/", {"user_id": "u1", "session_id": "s1", "messages": [LISBON]}, status=202)
    api.say("Thanks.")

    job = api.get(f"jobs/{accepted['job_id']}/")
    assert (job["status"], [decision["outcome"] for decision in job["decisions"]]) == ("completed", ["created"])


def test_an_external_id_is_stored_once_per_session(api):
    api.say(LISBON, LISBON)
    again = api.say(LISBON)
    api.say(LISBON, session_id="s2")

    assert (again["duplicates"], again["decisions"]) == (1, [])
    assert [message["session_id"] for message in stored(api)] == ["s1", "s2"]


def test_two_speakers_do_not_overwrite_each_other(api):
    api.say(LISBON, {"role": "user", "name": "Ben", "content": "I live in Oslo."})

    assert sorted(memory["value"] for memory in api.memories()) == ["Lisbon", "Oslo"]


def test_messages_are_taken_as_real_clients_send_them(api):
    call = {"id": "c1", "type": "function", "function": {"name": "f", "arguments": '{"password": "Tulip-93!x"}'}}
    api.say(
        {
            "role": "user",
            "content": [{"type": "text", "text": "I grow chillies"}, {"type": "image_url", "image_url": {}}],
        },
        {"role": "assistant", "content": None, "tool_calls": [call], "refusal": None, "annotations": []},
        {"role": "tool", "tool_call_id": "c1", "content": "tea\0time \ud800", "metadata": {"a\0": {"b": "\0"}}},
    )

    messages = stored(api)
    assert [message["content"] for message in messages] == ["I grow chillies", "", "tea time \ufffd"]
    assert messages[1]["tool_calls"][0]["id"] == "c1"
    assert "Tulip" not in str(messages)


def test_a_bare_answer_to_a_request_for_a_password_is_redacted(api):
    api.say({"role": "assistant", "content": "What is your password?"})
    api.say("Tulip-Harbour-93")

    assert "Tulip" not in str(stored(api))


def test_a_session_keeps_its_namespace_and_agent(api):
    api.say("I live in Graz.", namespace="profile", agent_id="a1")
    api.say("I like tea.")

    body = {"user_id": "u1", "session_id": "s1", "messages": [LISBON]}
    assert {(memory["namespace"], memory["agent_id"]) for memory in api.memories()} == {("profile", "a1")}
    assert api.post("messages/", body | {"namespace": "orders"}, status=409)["errors"][0]["field"] == "namespace"
    assert api.post("messages/", body | {"agent_id": "a2"}, status=409)["errors"][0]["field"] == "agent_id"


def test_parallel_posts_of_one_fact_leave_one_record(api):
    at_once([lambda n=n: api.say("I live in Graz.", session_id=f"s{n}") for n in range(8)])

    (memory,) = api.memories()
    assert len(memory["evidence"]) == 8


def test_parallel_retries_under_one_idempotency_key_store_once(api):
    body = {"user_id": "u1", "session_id": "s1", "messages": [{"role": "user", "content": "hi"}]}
    once = {"Idempotency-Key": "k1"}

    replies = at_once([lambda: api.post("messages/", body, headers=once)] * 4)

    assert (len({reply["job_id"] for reply in replies}), len(stored(api))) == (1, 1)
    api.post("messages/", body | {"session_id": "s2"}, headers=once, status=422)


def test_a_job_shows_no_text_of_a_memory_deleted_since(api):
    job = api.say(LISBON)
    api.delete(f"memories/{job['decisions'][0]['memory']['id']}/")

    assert "Lisbon" not in str(api.get(f"jobs/{job['job_id']}/"))


def test_facts_at_both_ends_of_a_very_long_message_are_found(api):
    api.say("I live in Tromsø. " + "The weather report went on as before. " * 300 + "The spare key is under the gnome.")

    assert "Tromsø" in api.found("Where do I live?", top_k=2)
    assert "gnome" in api.found("Where is the spare key?", top_k=1)


@pytest.mark.parametrize(
    ("messages", "field"),
    [
        ([], "messages"),
        ([{"role": "user", "content": "x"}] * 501, "messages"),
        ([{"role": "user", "content": "x"}, {"role": "robot", "content": "x"}], "messages[1].role"),
        ([{"role": "user"}], "messages[0].content"),
        ([{"role": "user", "content": 7}], "messages[0].content"),
        ([{"role": "user", "content": "x", "text": "y"}], "messages[0].text"),
        ([{"role": "user", "content": "x", "external_id": "\ud800"}], "messages[0].external_id"),
    ],
)
def test_a_bad_batch_is_refused_whole_by_the_name_of_its_field(api, messages, field):
    refusal = api.post("messages/", {"user_id": "u1", "session_id": "s1", "messages": messages}, status=400)

    assert [error["field"] for error in refusal["errors"]] == [field]
    assert stored(api) == []


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b"\xff\xfe\xfd", b'{"wait": NaN}', b"[" * 100_000, b"[" * 40 + b"]" * 40]
)
def test_a_malformed_body_is_a_400(api, body):
    api.post("messages/", body, status=400)


def test_among_messages_of_one_time_the_order_decides_and_a_replay_changes_nothing(api):
    texts = ("I live in Porto.", "I moved to Graz.", "I moved back to Porto.")
    batch = [{"role": "user", "content": text, "created_at": "2024-01-01T00:00:00Z"} for text in texts]

    api.say(*batch)
    replayed = api.say(*batch, session_id="again")

    assert api.known() == ["Lives in Porto."]
    assert {decision["reason"] for decision in replayed["decisions"]} == {"replay"}


def test_a_secret_is_redacted_where_the_reply_repeats_it_unnamed(api):
    call = {"id": "1", "function": {"name": "log_in", "arguments": '{"with": "Tr0ub4dor&3"}'}}
    reply = {"role": "assistant", "content": "Got it, Tr0ub4dor&3 is saved.", "tool_calls": [call]}
    api.say("My password is Tr0ub4dor&3, keep it safe.", reply)

    stored = api.get("messages/", user_id="u1")["results"]

    assert stored[1]["content"] == "Got it, [redacted] is saved."
    assert "Tr0ub4dor" not in str(stored)
