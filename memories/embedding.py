"""The embedding model of this process, as the settings name it."""

import logging
import threading
import time
from pathlib import Path

from django.conf import settings

from memories.providers.embedder import Embedder, EmbedderUnavailable
from memories.providers.loading import EmbedderConfig, load_embedder

logger = logging.getLogger(__name__)

RETRY_SECONDS = 30.0
# Longer than loading from the cache takes; a first download must not hold up every other request.
WAIT_SECONDS = 10.0
# The model in use and the one before it, so that going back after a change of settings costs nothing.
KEPT_MODELS = 2

_lock = threading.Lock()
_current: tuple[EmbedderConfig, Embedder] | None = None
_embedders: dict[EmbedderConfig, Embedder] = {}
_failures: dict[EmbedderConfig, tuple[float, str]] = {}


def get_embedder() -> Embedder:
    """Loads on first use. Raises EmbedderUnavailable, and after a failure does so at once for a while."""
    global _current
    config = _configured()
    current = _current
    if current and current[0] == config:
        return current[1]
    if not _lock.acquire(timeout=WAIT_SECONDS):
        raise EmbedderUnavailable("The embedding model is still loading.")
    try:
        embedder = _embedders.pop(config, None) or _load(config)
        _embedders[config] = embedder
        if len(_embedders) > KEPT_MODELS:
            del _embedders[next(iter(_embedders))]
        _current = (config, embedder)
        return embedder
    finally:
        _lock.release()


def local_model_is_loaded() -> bool:
    config, current = _configured(), _current
    return not config.url and current is not None and current[0] == config


def warm_up() -> bool:
    """Load the model ahead of the first request, and say whether it answers. Search works without it."""
    try:
        get_embedder().embed_queries(["warm up"])
    except EmbedderUnavailable as error:
        logger.warning("Search uses keywords only until the embedding model answers. %s", error)
        return False
    return True


def _configured() -> EmbedderConfig:
    return EmbedderConfig(
        model=settings.MEMPLATFORM_EMBEDDING_MODEL,
        cache_dir=Path(settings.MEMPLATFORM_CACHE_DIR),
        url=settings.MEMPLATFORM_EMBEDDING_URL,
        api_key=settings.MEMPLATFORM_EMBEDDING_API_KEY,
        dimensions=settings.MEMPLATFORM_EMBEDDING_DIMENSIONS,
        batch=settings.MEMPLATFORM_EMBEDDING_BATCH,
    )


def _load(config: EmbedderConfig) -> Embedder:
    retry_at, cause = _failures.get(config, (0.0, ""))
    if time.monotonic() < retry_at:
        raise EmbedderUnavailable(cause)
    try:
        return load_embedder(config)
    except EmbedderUnavailable as error:
        _failures[config] = (time.monotonic() + RETRY_SECONDS, str(error))
        raise
