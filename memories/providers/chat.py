"""A chat model behind an OpenAI-compatible endpoint. All retrying happens here, so callers do none."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from memories.providers.chat_replies import find_object, is_out_of_credit, retry_after, without_reasoning
from memories.providers.endpoint import Endpoint, EndpointError, Reply

JSON_MODES = ("schema", "object", "none")
MOST_ATTEMPTS = 3
MOST_UNUSABLE_REPLIES = 2
BACKOFF_SECONDS = 0.25
PAUSE_SECONDS = 30.0
LONGEST_PAUSE_SECONDS = 300.0
REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)


class ChatUnavailable(Exception):
    """The message names the cause, and never quotes a prompt or a reply. The counts are tokens spent in vain."""

    prompt_tokens = 0
    completion_tokens = 0


class _Outage(ChatUnavailable):
    """The endpoint fails whatever it is asked."""

    def __init__(self, cause: str, *, passing: bool = True, wait: float | None = None) -> None:
        super().__init__(f"The LLM endpoint {cause}.")
        self.passing, self.wait = passing, wait


class _Unusable(ChatUnavailable):
    """The endpoint is up, but this reply is no answer."""


@dataclass(frozen=True)
class Completion:
    text: str = field(repr=False)
    prompt_tokens: int = 0
    completion_tokens: int = 0


@dataclass(frozen=True)
class ChatConfig:
    url: str
    model: str
    api_key: str = field(default="", repr=False)
    json_mode: str = "auto"
    max_tokens_field: str = "max_tokens"
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = 45
    prompt_tokens: int = 3000


class ChatModel:
    def __init__(self, config: ChatConfig) -> None:
        self.config = config
        try:
            self._endpoint = Endpoint(base_url=config.url, path="/chat/completions", api_key=config.api_key)
        except EndpointError as error:
            raise ValueError(f"The LLM URL {error}.") from None
        self._modes: tuple[str, ...] = JSON_MODES if config.json_mode == "auto" else (config.json_mode,)
        self._paused_until = 0.0
        self._failure = ""

    def complete(
        self, messages: Sequence[Mapping[str, str]], *, schema: dict[str, Any] | None = None, max_tokens: int
    ) -> Completion:
        """With a schema, the text is a JSON object that has the schema's required members.

        Not every server enforces a schema, so the prompt must describe it too, and say "JSON", and the caller must
        check the members. Raises ChatUnavailable.
        """
        if time.monotonic() < self._paused_until:
            raise ChatUnavailable(self._failure)
        spent = [0, 0]
        try:
            return Completion(self._persist(messages, schema, max_tokens, spent), *spent)
        except ChatUnavailable as error:
            # One user's awkward text must not take the model away from everyone else, so only an outage pauses.
            if isinstance(error, _Outage):
                self._failure = str(error)
                self._paused_until = time.monotonic() + min(error.wait or PAUSE_SECONDS, LONGEST_PAUSE_SECONDS)
            error.prompt_tokens, error.completion_tokens = spent
            raise

    def _persist(
        self, messages: Sequence[Mapping[str, str]], schema: dict[str, Any] | None, max_tokens: int, spent: list[int]
    ) -> str:
        deadline = time.monotonic() + self.config.seconds
        attempts = 0
        while True:
            attempts += 1
            request = {"model": self.config.model, "messages": list(messages), self.config.max_tokens_field: max_tokens}
            try:
                return _read_answer(self._send(request, schema, deadline), schema, spent)
            except _Unusable:
                if attempts >= MOST_UNUSABLE_REPLIES or time.monotonic() >= deadline:
                    raise
                max_tokens *= 2
            except _Outage as outage:
                wait = BACKOFF_SECONDS * 2 ** (attempts - 1) if outage.wait is None else outage.wait
                if not outage.passing or attempts >= MOST_ATTEMPTS or time.monotonic() + wait >= deadline:
                    raise
                time.sleep(wait)

    def _send(self, request: dict[str, Any], schema: dict[str, Any] | None, deadline: float) -> bytes:
        modes = self._modes if schema else ("none",)
        for index, mode in enumerate(modes):
            body = {"temperature": 0, **request, **_response_format(mode, schema), **self.config.extra_body}
            try:
                reply = self._endpoint.post(
                    {name: value for name, value in body.items() if value is not None},
                    seconds=max(deadline - time.monotonic(), 0.001),
                )
            except EndpointError as error:
                raise _Outage(str(error)) from None
            if reply.status == HTTPStatus.OK:
                # Remembered only on success: a refusal in every mode was about something else.
                self._modes = modes[index:] if schema else self._modes
                return reply.body
            if not _may_refuse_the_mode(reply):
                break
        raise _failure(reply)


def _response_format(mode: str, schema: dict[str, Any] | None) -> dict[str, Any]:
    if mode == "schema":
        return {"response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}}
    return {"response_format": {"type": "json_object"}} if mode == "object" else {}


def _may_refuse_the_mode(reply: Reply) -> bool:
    names_it = any(word in reply.body for word in (b"response_format", b"json_schema"))
    return (reply.status in REFUSALS or names_it) and not is_out_of_credit(reply)


def _failure(reply: Reply) -> ChatUnavailable:
    if is_out_of_credit(reply):
        return _Outage(f"says that the quota is used up (HTTP {reply.status})", passing=False)
    if reply.status in REFUSALS:
        return ChatUnavailable(f"The LLM endpoint refused the request (HTTP {reply.status}).")
    passing = reply.status in PASSING or reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR
    return _Outage(f"answered HTTP {reply.status}", passing=passing, wait=retry_after(reply))


def _read_answer(body: bytes, schema: dict[str, Any] | None, spent: list[int]) -> str:
    try:
        reply = json.loads(body)
        choice = reply["choices"][0]
        content = choice["message"].get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        text = without_reasoning(content)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise _Outage("did not answer with a chat completion") from None
    usage = reply.get("usage")
    for index, name in enumerate(("prompt_tokens", "completion_tokens")):
        if isinstance(usage, dict) and isinstance(usage.get(name), int):
            spent[index] += usage[name]
    if choice.get("finish_reason") == "length":
        raise _Unusable("The LLM's reply was cut off at the token limit.")
    if not text:
        raise _Unusable("The LLM's reply was empty.")
    if schema is None:
        return text
    found = find_object(text, required=schema.get("required", []))
    if found is None:
        raise _Unusable("The LLM's reply was cut off, or is not the JSON that was asked for.")
    return json.dumps(found)
