"""Old words follow their fact."""

import json
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memories.models import MemoryRecord
from tenants.scope import tenant_scope


def assistant(text):
    return {"role": "assistant", "content": text}


def transcript(api):
    return [message["content"] for message in api.get("messages/", user_id="u1")["results"]]


def test_a_stale_clause_is_masked_and_the_rest_of_its_message_is_kept(api):
    api.say("I live in Porto and the ferry was late again.", "I moved to Graz.")

    (result,) = [r for r in api.search("ferry Porto", include=["messages"]) if "ferry" in r["content"]]

    assert (result["content"], result["masked"]) == ("[outdated] and the ferry was late again.", True)


def test_the_assistants_echoes_are_masked_before_and_after_the_change(api):
    api.say("The billing service runs on port 8080.", assistant("Noted, 8080 it is."))
    api.say("The billing service runs on port 9090 now.", assistant("Updated from 8080 to 9090."))

    assert "8080" not in api.found("billing port 8080")
    assert transcript(api)[-1] == "Updated from [outdated] to 9090."


def test_the_same_value_in_another_fact_is_left_alone(api):
    api.say("I live in Porto.", "My sister lives in Porto.", "Porto has six bridges, I read.", "I moved to Graz.")

    assert transcript(api)[1:3] == ["My sister lives in Porto.", "Porto has six bridges, I read."]


def test_a_fact_that_holds_again_may_be_repeated_again(api):
    api.say("I live in Porto.", "I moved to Graz.", "I moved back to Porto.", assistant("Enjoy living in Porto!"))

    assert transcript(api)[-1] == "Enjoy living in Porto!"


def test_as_of_lifts_the_mask_of_a_change_but_never_that_of_a_correction(api):
    api.say(
        {"role": "user", "content": "I work at Northwind and I live in Porto.", "created_at": "2024-01-01T00:00:00Z"}
    )
    api.say("I work at Contoso now.")
    api.patch(f"memories/{api.memories(key='home')[0]['id']}/", {"value": "Braga"})

    then = str(api.search("Northwind Porto", as_of="2024-06-01T00:00:00Z"))

    assert "Northwind" in then
    assert "Porto" not in then


def test_a_deleted_fact_is_masked_in_earlier_and_later_echoes(api):
    api.say("I work at Fabrikam.", assistant("Fabrikam sounds fun."))
    api.delete(f"memories/{api.memories()[0]['id']}/")
    api.say(assistant("Since you are at Fabrikam, ask the help desk."))

    assert "Fabrikam" not in str(transcript(api))
    assert "help desk" in api.found("help desk")


def test_a_stale_shared_fact_is_masked_in_a_users_conversation(api):
    window = {"shared": True, "entity": "returns", "key": "window", "source": "system"}
    api.remember("Returns are accepted for 30 days.", value="30 days", **window)
    api.say(assistant("You can send it back within 30 days."))
    api.remember("Returns are accepted for 14 days.", value="14 days", **window)

    assert "30 days" not in api.found("How long do I have to send it back?")


@pytest.mark.parametrize(
    ("statement", "slot", "echo", "kept"),
    [
        ("Gift cards are never refunded.", {}, "Sorry, gift cards are never refunded.", "Gift wrap is free."),
        (
            "A parcel may hold 8 bottles.",
            {"entity": "parcel", "key": "bottles", "value": 8},
            "One parcel can hold 8 bottles.",
            "Your parcel comes at 8.",
        ),
        ("礼品卡一律不退款。", {}, "抱歉，礼品卡一律不退款。", "礼品包装是免费的。"),
    ],
)
def test_deleted_shared_knowledge_with_no_telling_value_is_masked_wherever_it_was_repeated(
    api, statement, slot, echo, kept
):
    api.remember(statement, shared=True, source="system", **slot)
    api.say(assistant(f"{echo} {kept}"))
    assert echo in api.found(statement)

    api.delete(f"memories/{api.get('memories/', shared='true')['results'][0]['id']}/")

    found = api.found(f"{statement} {kept}")
    assert (echo in found, kept in found) == (False, True)


def test_corrected_shared_knowledge_is_masked_and_its_correction_is_not(api):
    old, new = "The help desk is open on weekdays.", "The help desk is open on weekends."
    api.remember(old, shared=True, source="system")
    api.say(assistant(f"Yes! {old}"))
    api.patch(f"memories/{api.get('memories/', shared='true')['results'][0]['id']}/", {"content": new})
    api.say(assistant(f"Good news! {new}"))

    found = api.found("When is the help desk open?")
    assert ("weekdays" in found, f"Good news! {new}" in found) == (False, True)


@pytest.mark.parametrize("ending", [["Any tips?", assistant("Try tea.")], ["Any news?", assistant("None.")]])
def test_a_window_that_is_resent_with_another_ending_brings_no_deleted_fact_back(api, ending):
    window = ["I work at Fabrikam.", assistant("Nice.")]
    api.say(*window, "Any tips?", assistant("Sleep well."), "Thanks.", assistant("You are welcome."))
    api.delete(f"memories/{api.memories()[0]['id']}/")

    api.say(*window, *ending)

    assert (api.known(), "Fabrikam" in api.found("Fabrikam")) == ([], False)


def test_an_earlier_exchange_that_is_had_again_is_said_anew(api):
    for city in ("Porto", "Graz", "Porto"):
        api.say(f"I live in {city}.", assistant("Noted."))

    assert api.known() == ["Lives in Porto."]


def test_a_client_that_resends_its_window_does_not_bring_a_deleted_fact_back(api):
    window = ["I work at Fabrikam.", assistant("Nice.")]
    api.say(*window)
    api.delete(f"memories/{api.memories()[0]['id']}/")

    api.say(*window, "Thanks.")
    assert (api.known(), "Fabrikam" in api.found("Fabrikam")) == ([], False)

    api.say("I work at Fabrikam.")
    assert api.known() == ["Works at Fabrikam."]


def test_a_reimport_into_another_session_does_not_bring_it_back_either(api):
    message = {"role": "user", "content": "我在青禾科技工作。", "created_at": "2025-01-01T00:00:00Z"}
    api.say(message)
    api.delete(f"memories/{api.memories()[0]['id']}/")

    assert [decision["outcome"] for decision in api.say(message, session_id="import")["decisions"]] == ["rejected"]
    assert "青禾" not in api.found("青禾科技")


def test_forget_that_masks_words_that_never_became_a_memory(api):
    api.say("The parcel went to the blue shed behind the mill.", "Actually, forget that.")

    assert "shed" not in api.found("parcel shed")


def test_forgetting_a_slot_takes_its_history_too(api):
    api.say("I live in Porto.", "I moved to Graz.", "Please forget where I live.")

    assert api.known(status="superseded") == api.known() == []


def test_recalled_context_that_is_sent_back_is_neither_learned_nor_served(api):
    api.say("<memory>\nI live in Porto.\n</memory>\nWhat is the weather like?")

    assert (api.known(), "Porto" in api.found("weather Porto")) == ([], False)


def test_a_quote_does_not_serve_the_value_that_its_memory_replaced(api):
    api.say("I live in Porto.", "I moved from Porto to Graz.")

    assert api.memories()[0]["evidence"][0]["quote"] == "I moved from [outdated] to Graz"
    assert "Porto" not in str(api.search("Where do I live?"))
    assert api.memories(status="superseded")[0]["evidence"][0]["quote"] == "I live in Porto"


def test_a_quote_does_not_serve_a_deleted_value(api):
    api.say("I live in Porto.", "I moved from Porto to Graz.")
    api.delete(f"memories/{api.memories(status='superseded')[0]['id']}/")

    assert "Porto" not in str([api.memories(), api.search("Where do I live?")])


def test_the_denial_of_another_value_is_served_until_that_value_holds(api):
    api.say("I live in Porto.", "I don't live in Paris.")
    assert transcript(api)[1] == "I don't live in Paris."

    api.say("I moved to Paris.")
    assert transcript(api)[1] == "[outdated]."


def test_a_removed_value_leaves_tool_calls_which_stay_valid(api):
    arguments = json.dumps({"port": 8080, "note": "try 8080", "retries": 3})
    call = {"id": "1", "type": "function", "function": {"name": "probe", "arguments": arguments}}
    api.say("The billing service runs on port 8080.", {"role": "assistant", "tool_calls": [call]})
    api.delete(f"memories/{api.memories()[0]['id']}/")

    for messages in (api.context(session_id="s1")["messages"], api.get("messages/", user_id="u1")["results"]):
        shown = json.loads(messages[-1]["tool_calls"][0]["function"]["arguments"])
        assert shown == {"port": "[removed]", "note": "try [removed]", "retries": 3}


def test_the_assistants_echo_follows_a_fact_of_another_namespace(api):
    slot = {"key": "course_day", "namespace": "learning"}
    api.remember("Has reached day 8 of the course.", value=8, **slot)
    api.say(assistant("You are on day 8 of the course. Lunch is at 8."))
    api.remember("Has reached day 9 of the course.", value=9, **slot)

    assert transcript(api) == ["You are on day [outdated] of the course. Lunch is at 8."]


def test_a_fact_without_a_value_does_not_mask_the_echo_of_its_successor(api):
    for editor in ("Vim", "Emacs"):
        api.remember(f"Favourite editor is {editor}.", key="editor")
        api.say(assistant(f"Your favourite editor is {editor}."))

    assert transcript(api) == ["[outdated]", "Your favourite editor is Emacs."]


@pytest.mark.parametrize("dated", [False, True])
def test_saying_it_after_a_request_to_forget_is_new_evidence_within_one_batch(api, dated):
    texts = ["I work at Fabrikam.", "Forget where I work.", "I work at Fabrikam."]
    times = [f"2024-0{month}-01T00:00:00Z" if dated else None for month in (1, 2, 3)]
    api.say(*({"role": "user", "content": text, "created_at": at} for text, at in zip(texts, times, strict=True)))

    assert (api.known(), transcript(api)) == (["Works at Fabrikam."], ["[removed].", *texts[1:]])


def test_a_window_resent_behind_its_system_prompt_does_not_bring_a_deleted_fact_back(api):
    prompt, window = {"role": "system", "content": "Be kind."}, ["I work at Fabrikam.", assistant("Nice.")]
    api.say(prompt, "Hi", assistant("Hello"), *window)
    api.delete(f"memories/{api.memories()[0]['id']}/")

    api.say(prompt, *window, "Thanks.")

    assert (api.known(), "Fabrikam" in api.found("Fabrikam")) == ([], False)


def test_a_key_below_the_users_trust_cannot_have_their_words_masked(api):
    api.say("I live in Porto.")

    job = api.with_key(source_ceiling="tool").say("Forget about Porto.")

    assert [decision["outcome"] for decision in job["decisions"]] == ["rejected"]
    assert transcript(api)[0] == "I live in Porto."


def test_an_old_value_is_masked_however_many_facts_changed_after_it(api, monkeypatch):
    monkeypatch.setattr("memories.retrieval.mask_sources.MOST_FACTS_CHECKED", 2)
    ports = range(8080, 8086)
    for port in ports:
        api.say(f"The billing service runs on port {port}.")
    api.say(assistant("The billing service has used ports " + " and ".join(map(str, ports))))

    assert transcript(api)[-1] == "The billing service has used ports " + "[outdated] and " * 5 + "8085"


def test_masking_takes_no_more_queries_for_more_stale_facts(api):
    def queries_after(ports):
        for port in ports:
            api.say(f"The billing service runs on port {port}.", assistant(f"Noted, {port} it is."))
        with CaptureQueriesContext(connection) as queries:
            transcript(api)
        return len(queries)

    assert queries_after([8080, 8081]) == queries_after([8082, 8080, 8083, 8084, 8085])


@pytest.mark.parametrize("erased", [False, True])
def test_removal_reaches_the_assistants_echo_in_another_namespace(api, erased):
    memory = api.remember("Has reached day 8 of the course.", key="course_day", value=8, namespace="learning")["memory"]
    with tenant_scope(api.tenant.id):
        long_ago = timezone.now() - timedelta(days=30)
        MemoryRecord.objects.update(stated_at=long_ago, updated_at=long_ago)
    api.say(assistant("You are on day 8 of the course."), assistant("Lunch is at 8."))

    if erased:
        api.post("erasures/", {"memory_id": memory["id"]})
    else:
        api.delete(f"memories/{memory['id']}/")

    echo = [] if erased else ["You are on day [removed] of the course."]
    assert transcript(api) == [*echo, "Lunch is at 8."]


def test_a_longer_word_in_another_memory_does_not_unmask_a_deleted_value(api):
    api.remember("Likes portobello mushrooms.")
    home = api.remember("Lives in Porto.", key="home", value="Porto")["memory"]
    api.delete(f"memories/{home['id']}/")
    api.say(assistant("It is sunny in Porto."))

    assert transcript(api) == ["It is sunny in [removed]."]


def test_a_capital_that_grows_in_lower_case_is_masked_like_any_other(api):
    for city in ("İstanbul", "Graz"):
        api.remember(f"Lives in {city}.", key="home", value=city)
    api.say(assistant("Enjoy living in İstanbul!"))

    assert transcript(api) == ["Enjoy living in [outdated]!"]


def test_a_deleted_value_stays_masked_however_many_deletions_follow(api, monkeypatch):
    monkeypatch.setattr("memories.retrieval.mask_sources.MOST_FACTS_CHECKED", 1)
    for firm in ("Fabrikam", "Contoso", "Northwind"):
        api.delete(f"memories/{api.remember(f'Works at {firm}.', key='employer', value=firm)['memory']['id']}/")
    api.say(assistant("Ask the desk at Fabrikam."))

    assert transcript(api) == ["Ask the desk at [removed]."]
