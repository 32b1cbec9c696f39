"""The chat model of this process, if the settings name one."""

import threading

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from memories.providers.chat import JSON_MODES, ChatConfig, ChatModel

_lock = threading.Lock()
_current: ChatModel | None = None


def get_chat_model() -> ChatModel | None:
    """One instance serves every thread, so that they share what it learns about the endpoint."""
    global _current
    if not settings.MEMPLATFORM_LLM_URL and not settings.MEMPLATFORM_LLM_MODEL:
        return None
    config = _configured()
    with _lock:
        if _current is None or _current.config != config:
            try:
                _current = ChatModel(config)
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
