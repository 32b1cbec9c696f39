"""The chat model of this process, if the settings name one."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from memories.monitoring import metrics
from memories.monitoring.spans import annotate, span
from memories.providers.chat import JSON_MODES, ChatConfig, ChatModel, ChatUnavailable, Completion

MOST_CREDIBLE_TOKENS = 10**9

_lock = threading.Lock()
_current: ChatModel | None = None


class _CountedChatModel(ChatModel):
    def complete(
        self, messages: Sequence[Mapping[str, str]], *, schema: dict[str, Any] | None = None, max_tokens: int
    ) -> Completion:
        with span("llm"):
            try:
                completion = super().complete(messages, schema=schema, max_tokens=max_tokens)
            except ChatUnavailable as error:
                _count("failed", error)
                raise
            _count("answered", completion)
            return completion


def _count(outcome: str, spent: Completion | ChatUnavailable) -> None:
    metrics.llm_calls.labels(outcome).inc()
    for type, reported in (("prompt", spent.prompt_tokens), ("completion", spent.completion_tokens)):
        if 0 <= reported < MOST_CREDIBLE_TOKENS:
            metrics.llm_tokens.labels(type).inc(reported)
            annotate(f"llm.{type}_tokens", reported)


def get_chat_model() -> ChatModel | None:
    """One instance serves every thread, so that they share what it learns about the endpoint."""
    global _current
    if not settings.MEMPLATFORM_LLM_URL and not settings.MEMPLATFORM_LLM_MODEL:
        return None
    config = _configured()
    with _lock:
        if _current is None or _current.config != config:
            try:
                _current = _CountedChatModel(config)
            except ValueError as error:
                raise ImproperlyConfigured(f"Check MEMPLATFORM_LLM_URL and _API_KEY. {error}") from None
        return _current


def _configured() -> ChatConfig:
    if not (settings.MEMPLATFORM_LLM_URL and settings.MEMPLATFORM_LLM_MODEL):
        raise ImproperlyConfigured("Set both MEMPLATFORM_LLM_URL and MEMPLATFORM_LLM_MODEL, or neither.")
    if settings.MEMPLATFORM_LLM_JSON_MODE not in ("auto", *JSON_MODES):
        raise ImproperlyConfigured(f"MEMPLATFORM_LLM_JSON_MODE must be one of auto, {', '.join(JSON_MODES)}.")
    return ChatConfig(
        url=settings.MEMPLATFORM_LLM_URL,
        model=settings.MEMPLATFORM_LLM_MODEL,
        api_key=settings.MEMPLATFORM_LLM_API_KEY,
        json_mode=settings.MEMPLATFORM_LLM_JSON_MODE,
        max_tokens_field=settings.MEMPLATFORM_LLM_MAX_TOKENS_FIELD,
        extra_body=settings.MEMPLATFORM_LLM_EXTRA_BODY,
        seconds=settings.MEMPLATFORM_LLM_TIMEOUT,
        prompt_tokens=settings.MEMPLATFORM_LLM_PROMPT_TOKENS,
    )
