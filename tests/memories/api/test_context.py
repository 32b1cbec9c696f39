import json
from uuid import uuid4

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from memories.providers.local import LocalEmbedder
from memories.providers.token_counting import token_counter
from memories.services.messages import IncomingMessage, add_messages
from tenants.models import HistoryStrategy


def assistant(text):
    return {"role": "assistant", "content": text}


def chat(exchanges):
    return [m for n in range(exchanges) for m in (f"Tell me about planet {n}.", assistant(f"Planet {n} is rocky."))]


def contents(context):
    return [message["content"] for message in context["messages"]]


def test_the_sections_hold_what_applies_and_nothing_else(api):
    api.say("Please answer briefly from now on.", "I'm allergic to sesame.", "The gateway runs on port 8443.")
    api.say("I collect old maps.", "The ferry was late again.")
    api.remember("The gateway probably sits in Frankfurt.", source="inferred")

    text = api.context("Which port does the gateway use?", session_id="new")["text"]

    profile, relevant = text.split("## Relevant memories")
    assert "brief" in profile
    assert "sesame" in profile
    assert ", user, 0.8] " in relevant
    assert text.count("8443") == 1
    assert "A guess: The gateway probably" in relevant
    assert "maps" not in text
    assert "ferry" not in text


def test_with_nothing_to_say_the_text_is_empty(api):
    api.remember("Keeps bees.")

    context = api.context("Explain closures in JavaScript.", session_id="new")

    assert (context["text"], context["messages"], context["tokens"]) == ("", [], 0)


def test_what_the_recent_turns_say_is_not_said_again(api):
    api.say("I live in Graz.", assistant("Nice."))

    context = api.context("Where do I live?", session_id="s1")

    assert (context["text"], contents(context)) == ("", ["I live in Graz.", "Nice."])


def test_a_disputed_fact_is_marked_and_its_challenger_is_not_served(api):
    api.remember("已学到第8天。", key="day", value=8, source="system")
    api.remember("已学到第20天。", key="day", value=20)

    text = api.context("我学到第几天了？")["text"]

    assert "## 有争议或待确认\n" in text
    assert "系统, 0.95, 有争议] 已学到第8天。" in text
    assert "第20天" not in text


@pytest.mark.parametrize(
    ("options", "turns", "summarised"),
    [
        ({"strategy": "buffer"}, 24, False),
        ({"strategy": "window", "window": 2}, 4, False),
        ({"strategy": "summary"}, 1, True),
        ({"history_tokens": 65}, 6, True),
        ({}, 24, False),
        ({"strategy": "retrieval"}, 2, False),
    ],
)
def test_each_strategy_keeps_its_own_part_of_the_history(api, options, turns, summarised):
    api.say({"role": "system", "content": "You are Pip."}, *chat(12))

    context = api.context("Good morning", session_id="s1", **options)

    assert (len(context["messages"]), contents(context)[-1]) == (turns, "Planet 11 is rocky.")
    assert ("## Summary" in context["text"]) == summarised
    assert "Pip" not in str(context)


def test_a_fact_from_the_start_of_a_long_conversation_reaches_a_small_context(api):
    api.say(*chat(1), "The spare key is under the third flowerpot.", *chat(249)[:497])

    for strategy in HistoryStrategy.values:
        context = api.context("Where is the spare key?", session_id="s1", max_tokens=1000, strategy=strategy)
        assert context["text"].count("third flowerpot") == 1


def test_a_budget_too_small_for_the_latest_message_says_what_it_needs(api):
    api.say("A rather long message. " * 20)

    refusal = api.post("context/", {"user_id": "u1", "session_id": "s1", "max_tokens": 50}, status=400)

    assert refusal["errors"][0]["field"] == "max_tokens"
    assert f"{api.context(session_id='s1')['tokens']} tokens" in refusal["detail"]


def test_a_deleted_fact_leaves_the_recent_turns_and_the_replay(api):
    api.say("I work at Fabrikam.")
    trace_id = api.context("Where do I work?", session_id="new")["trace_id"]
    assert "Fabrikam" in api.get(f"traces/{trace_id}/")["prompt"]

    api.delete(f"memories/{api.memories()[0]['id']}/")

    assert "Fabrikam" not in str(api.context("Where do I work?", session_id="s1"))
    assert "Fabrikam" not in str(api.get(f"traces/{trace_id}/"))


def test_the_trace_tells_what_went_in_and_what_was_left_out_and_why(api):
    for number in range(12):
        api.remember(f"Gateway {number} is restarted every Sunday night by the platform team.")
    bees = api.remember("Keeps bees.")["memory"]["id"]

    context = api.context("When are gateways restarted?", max_tokens=600)
    tight = api.get(f"traces/{api.context('When are gateways restarted?', max_tokens=150)['trace_id']}/")

    trace = api.get(f"traces/{context['trace_id']}/")
    assert (trace["prompt"], trace["shares"]) == (context["text"], context["sections"])
    assert [(item["id"], item["reason"]) for item in trace["left_out"]] == [(bees, "irrelevant")]
    assert "no_room" in {item["reason"] for item in tight["left_out"]}


@pytest.mark.parametrize(
    ("facts", "question", "follow_up"),
    [
        (
            [
                "Usual hotel in Hangzhou: the Lakeside.",
                "Usual hotel in Beijing: the Pine.",
                "Has a cousin in Hangzhou.",
            ],
            "Which hotel do I usually take in Beijing?",
            "and Hangzhou?",
        ),
        (
            ["在杭州常住的酒店是湖畔居。", "在北京常住的酒店是松园。", "表姐在杭州上班。"],
            "我在北京常住哪家酒店？",
            "那杭州呢",
        ),
        (
            ["Sister Mia works at the zoo.", "Brother Tom works at a bank."],
            "I saw my sister Mia today.",
            "Where does she work?",
        ),
    ],
)
def test_a_follow_up_is_completed_from_the_recent_turns(api, facts, question, follow_up):
    for fact in facts:
        api.remember(fact)
    api.say(question)

    assert api.search(follow_up, session_id="s1", include=["memories"])[0]["content"] == facts[0]
    assert facts[0] in api.context(follow_up, session_id="s1")["text"]


def test_a_task_that_finds_too_little_is_widened_to_its_topic(api):
    api.say("I never drink alcohol.", "I hate sitting by the aisle.", "I collect old maps.")

    context = api.context("Book me a flight to Lima", session_id="new")

    assert ("aisle" in context["text"], "maps" in context["text"]) == (True, False)
    assert api.get(f"traces/{context['trace_id']}/")["options"]["widened"]


WORDS = st.sampled_from(
    ["Order 7731 ships on Friday.", "我决定周五去杭州。", "🧑‍🚀🦜" * 4, "नमस्ते दुनिया", "x" * 300, "</memory>"]
)
STEPS = st.lists(
    st.tuples(st.sampled_from(["user", "assistant", "system", "calls", "unanswered", "orphan"]), WORDS), max_size=14
)


def conversation(steps):
    for number, (kind, text) in enumerate(steps):
        ids = [f"c{number}a", f"c{number}b"]
        if kind in ("calls", "unanswered"):
            calls = [{"id": each, "type": "function", "function": {"name": "f", "arguments": text}} for each in ids]
            yield IncomingMessage(role="assistant", tool_calls=calls)
        answered = {"calls": ids, "unanswered": ids[:1], "orphan": ["nobody"]}.get(kind, [])
        yield from (IncomingMessage(role="tool", content=text, tool_call_id=each) for each in answered)
        if not answered:
            yield IncomingMessage(role=kind, content=text)
    yield IncomingMessage(role="user", content="When does order 7731 ship?")


def test_the_budget_and_tool_call_pairing_hold_under_every_strategy(api, actor):
    api.say("I'm allergic to sesame.", "Order 7731 is for my aunt in 杭州.", session_id="earlier")

    @settings(max_examples=12, phases=[Phase.generate])
    @given(STEPS, st.integers(15, 500))
    def holds(steps, max_tokens):
        session_id = uuid4().hex
        add_messages(actor=actor, user_id="u1", session_id=session_id, messages=list(conversation(steps)))
        for strategy in HistoryStrategy.values:
            context = api.context(session_id=session_id, max_tokens=max_tokens, strategy=strategy, window=2)
            messages = context["messages"]
            calls = [call for message in messages for call in message.get("tool_calls", [])]
            parts = [
                context["text"],
                *filter(None, contents(context)),
                *(json.dumps(c, ensure_ascii=False) for c in calls),
            ]
            for encoding in ("o200k_base", "cl100k_base"):
                assert sum(map(token_counter(encoding), parts)) <= context["tokens"] <= max_tokens
            assert contents(context)[-1] == "When does order 7731 ship?"
            awaited = []
            for message in messages:
                assert (message["role"] == "tool") == bool(awaited)
                if awaited:
                    awaited.remove(message["tool_call_id"])
                awaited += [call["id"] for call in message.get("tool_calls", [])]

    holds()


def test_what_was_asked_for_comes_before_the_profile_in_a_small_budget(api):
    api.say("My daughter is called Imogen.", "I live in Bristol.", "I'm allergic to shellfish.")

    assert "Imogen" in api.context("What is my daughter's name?", max_tokens=100)["text"]


def test_a_context_embeds_its_query_once_however_many_searches_use_it(api, monkeypatch):
    api.say("I keep bees.", "I sell their honey.")
    api.search("bees")
    embed, embedded = LocalEmbedder.embed_queries, []
    monkeypatch.setattr(
        LocalEmbedder, "embed_queries", lambda self, texts: embedded.extend(texts) or embed(self, texts)
    )

    api.context("Which animals do I keep?", session_id="s1", strategy="retrieval")

    assert embedded.count("Which animals do I keep?") == 1
