import json

import pytest

from memories.providers import chat
from memories.providers.chat import ChatConfig, ChatModel, ChatUnavailable, Completion
from tests.stubs.chat import Answer, ChatServer

SCHEMA = {"type": "object", "required": ["facts"]}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(chat, "BACKOFF_SECONDS", 0)
    with ChatServer() as server:
        yield server


def model_of(server, **options):
    return ChatModel(ChatConfig(url=server.url, model=server.model, **options))


def ask(model, schema=SCHEMA):
    return model.complete([{"role": "user", "content": "private words"}], schema=schema, max_tokens=50)


def test_the_request_follows_the_settings(server):
    server.script("<think>hm</think> Hello.")
    extra = {"enable_thinking": False, "temperature": None}
    model = model_of(server, api_key="k", max_tokens_field="max_completion_tokens", extra_body=extra)
    assert ask(model, None) == Completion("Hello.", 100, 20)
    assert server.requests == [
        {
            "model": server.model,
            "messages": [{"role": "user", "content": "private words"}],
            "max_completion_tokens": 50,
            "enable_thinking": False,
            "path": "/v1/chat/completions",
            "authorization": "Bearer k",
        }
    ]


@pytest.mark.parametrize(
    "reply",
    [
        '<think>maybe {"facts": [0]} or {</think>\n```json\n{"facts": ["</think>"]}\n```',
        'maybe {"facts": [0]}</think>{"facts": ["</think>"]}',
        '{"facts": ["</think>"]} Hope that {helps}! {"note": 1}',
        '```\n{"facts": ["</think>"]}```',
    ],
)
def test_json_is_found_among_reasoning_fences_and_prose(server, reply):
    server.script(reply)
    assert json.loads(ask(model_of(server)).text) == {"facts": ["</think>"]}


@pytest.mark.parametrize(
    "reply",
    [
        Answer({"facts": []}, finish_reason="length"),
        '{"facts": [{"key": "home"}, {"key',
        'Like {"facts": []}, so: {"facts": [{"key',
        '<think>{"facts": []}',
        "Nothing private to remember.",
    ],
)
def test_an_unusable_reply_fails_after_one_roomier_try_and_pauses_nobody(server, reply):
    server.script(reply, reply, {"facts": []})
    model = model_of(server)
    with pytest.raises(ChatUnavailable, match="reply was") as failure:
        ask(model)
    assert failure.value.completion_tokens == 40
    assert [request["max_tokens"] for request in server.requests] == [50, 100]
    assert ask(model).text == '{"facts": []}'


def test_the_json_mode_falls_back_and_is_remembered(server):
    server.refused_formats = {"json_schema", "json_object"}
    model = model_of(server)
    ask(model)
    ask(model)
    formats = [request.get("response_format", {}).get("type") for request in server.requests]
    assert formats == ["json_schema", "json_object", None, None]


def test_a_refusal_in_every_mode_does_not_give_up_schemas(server):
    server.script(*[Answer(status=400)] * 3, {"facts": []})
    model = model_of(server)
    with pytest.raises(ChatUnavailable, match="refused"):
        ask(model)
    ask(model)
    assert server.requests[-1]["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "2"}, 2),
        ({"retry-after-ms": "500"}, 0.5),
        ({"Retry-After": "Mon, 01 Jan 2001 00:00:00 GMT"}, 0),
    ],
)
def test_a_rate_limit_is_waited_out(server, monkeypatch, headers, seconds):
    waits = []
    monkeypatch.setattr(chat, "time", type("Clock", (), {"monotonic": chat.time.monotonic, "sleep": waits.append}))
    server.script(Answer(status=429, headers=headers), {"facts": []})
    ask(model_of(server))
    assert waits == [seconds]


@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [
        (Answer(status=503), "HTTP 503", 3),
        (Answer(status=401), "HTTP 401", 1),
        (Answer(status=429, error_code="insufficient_quota"), "quota", 1),
        (Answer(status=429, headers={"Retry-After": "3600"}), "HTTP 429", 1),
        (Answer(body=b"<html>"), "chat completion", 3),
    ],
)
def test_an_outage_names_its_cause_and_later_calls_do_not_wait(server, answer, cause, requests):
    server.script(answer)
    model = model_of(server)
    for _ in range(2):
        with pytest.raises(ChatUnavailable, match=cause) as failure:
            ask(model)
        assert "private" not in str(failure.value)
    assert len(server.requests) == requests


def test_the_model_is_asked_again_after_the_pause(server, monkeypatch):
    monkeypatch.setattr(chat, "PAUSE_SECONDS", 0)
    server.script(Answer(status=401), "Back.")
    model = model_of(server)
    with pytest.raises(ChatUnavailable):
        ask(model)
    assert ask(model, None).text == "Back."


def test_blank_lines_do_not_defeat_the_deadline(server):
    server.stalls = True
    with pytest.raises(ChatUnavailable, match="in time"):
        ask(model_of(server, seconds=0.2))
