"""Callers that send their whole thread after each turn. The requests have the shapes that DeerFlow's backend sends."""

import pytest

from tests.support import at_once

THREAD = ["I live in Paris.", "Nice.", "I am a nurse.", "Great.", "What time is it?", "Noon."]
CHINESE = ["我住在北京。", "好的。", "我在青禾科技工作。", "不错。", "现在几点？", "中午。"]


def send(api, method, path, body=None):
    return api.call(method, path, body, headers={"Authorization": f"Token {api.key}", "Accept": "application/json"})


def add(api, *texts, prompt=None, **ids):
    messages = [{"role": "system", "content": prompt}] if prompt else []
    messages += [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
    body = {"messages": messages, "user_id": "u1", "run_id": "thread", "async_mode": False, **ids}
    return send(api, "POST", "/v3/memories/add/", {name: value for name, value in body.items() if value is not None})


def transcript(api):
    messages = api.get("messages/", user_id="u1", limit=500)["results"]
    return [message["content"] for message in sorted(messages, key=lambda message: message["created_at"])]


def test_deerflows_calls_start_write_recall_search_and_clear(api):
    def listed(filters, page_size):
        return send(api, "POST", f"/v3/memories/?page=1&page_size={page_size}", {"filters": filters})

    bucket = [{"user_id": "u1"}, {"agent_id": "researcher"}]
    assert listed({"user_id": "__deerflow_startup_check__"}, 1)["results"] == []
    add(api, "I live in Paris. I like green tea.", "Noted.", agent_id="researcher")

    page = listed({"AND": [*bucket, {"run_id": "thread"}]}, 8)
    assert ({each["memory"] for each in page["results"]}, page["next"]) == (
        {"Lives in Paris.", "Likes green tea."},
        None,
    )
    filters = {"AND": [*bucket, {"categories": {"contains": "preference"}}]}
    search = {"query": "Which tea do I like?", "filters": filters, "top_k": 5, "threshold": 0.1}
    [found] = send(api, "POST", "/v3/memories/search/", search)["results"]
    assert (found["memory"], found["categories"], found["metadata"]) == ("Likes green tea.", ["preference"], {})
    send(api, "DELETE", "/v1/memories/?user_id=u1&agent_id=researcher")
    assert listed({"user_id": "u1"}, 200)["results"] == []


@pytest.mark.parametrize("options", [{}, {"run_id": None}, {"agent_id": "a", "prompt": "Be kind."}], ids=str)
def test_a_growing_or_sliding_thread_is_stored_once(api, options):
    thread = [*THREAD, "Yes.", "Nice.", "Yes.", "Good."]
    for start, end in ((0, 2), (0, 4), (0, 6), (2, 8), (4, 10)):
        add(api, *thread[start:end], **options)

    assert [text for text in transcript(api) if text != "Be kind."] == thread


@pytest.mark.parametrize("removal", ["delete", "erase"])
@pytest.mark.parametrize(
    ("thread", "moved"), [(THREAD, "I live in Rome."), (CHINESE, "我住在上海。")], ids=["en", "zh"]
)
def test_a_regenerated_or_edited_turn_brings_back_no_old_or_removed_fact(api, thread, moved, removal):
    _, job = add(api, *thread)["results"]
    add(api, moved, "Ok.", run_id="another")
    if removal == "delete":
        api.delete(f"memories/{job['id']}/")
    else:
        api.post("erasures/", {"memory_id": job["id"], "wait": True})
    known = api.known()

    for ending in (
        [thread[4], "Twelve."],
        ["And the date?", "Monday."],
        ["And the date?", "Monday.", "Thanks.", "Bye."],
    ):
        assert add(api, *thread[:4], *ending)["results"] == []

    assert api.known() == known
    assert len(known) == 1


def test_saying_it_again_as_the_latest_turn_is_new_evidence(api):
    thread = ["I live in Paris.", "Nice.", "I live in Rome.", "Nice."]
    add(api, *thread)

    add(api, *thread, *thread[:2])

    assert api.known() == ["Lives in Paris."]


def test_new_turns_are_not_taken_for_old_ones_by_a_stock_answer(api):
    add(api, "Hello.", "Ok.", "Hello?", "Ok.")

    add(api, "I keep bees.", "Ok.", "Hello?", "Ok.")

    assert api.known() == ["Keeps bees."]


def test_secrets_are_still_known_by_the_turns_that_are_left_out(api):
    thread = ["My password is kx93!vb2Q", "Thanks.", "Log me in.", "What is your password?"]
    add(api, *thread, "I forget.", "Try again.")

    add(api, *thread, "zq81-Lm4x", "Neither it nor kx93!vb2Q works.")
    add(api, *thread, "zq81-Lm4x", "Neither it nor kx93!vb2Q works.", "Pity.", "Yes, zq81-Lm4x is wrong.")

    said = "\n".join(transcript(api))
    assert ("kx93" in said, "zq81" in said, said.count("Neither"), said.count("Log me in.")) == (False, False, 1, 1)


def test_a_system_prompt_does_not_part_a_secret_from_the_question_that_asked_for_it(api):
    add(api, "Log me in.", "What is your password?", prompt="Be kind.")

    add(api, "zq81-Lm4x", "Thanks.", prompt="Be kind.")

    assert transcript(api)[-2:] == ["[redacted]", "Thanks."]


def test_two_adds_at_once_store_the_earlier_turns_once(api):
    at_once([lambda: add(api, *THREAD)] * 2)

    assert transcript(api).count(THREAD[0]) == 1
