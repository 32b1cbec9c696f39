"""Checks of all that lies outside the database."""

import os
import time

import redis
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from compliance.ledger import ledger_path
from memories.embedding import get_embedder
from memories.llm import get_chat_model
from memories.providers.chat import ChatUnavailable
from memories.providers.embedder import EmbedderUnavailable
from memories.providers.model_files import is_on_disk
from memplatform import environment
from memplatform.datadir import SECRET_NAMES
from memplatform.doctor.findings import Finding, Status
from memplatform.embedded.servers import broker_is_embedded, database_is_embedded
from memplatform.heartbeat import LIFETIME_SECONDS, worker_is_alive
from memplatform.observability.backlogs import last_review_count
from memplatform.preflight import require_usable_settings
from tenants.broker import broker

BEAT_SILENCE_SECONDS = 600
LLM_PROBE = [{"role": "user", "content": 'Answer with this JSON and nothing else: {"ok": true}'}]
LLM_PROBE_SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}


def check_settings() -> Finding:
    try:
        require_usable_settings()
    except ImproperlyConfigured as error:
        return Finding(Status.FAILED, str(error), "Correct that variable; docs/configuration.md lists them all.")
    if not database_is_embedded() and (local := [name for name in SECRET_NAMES if not environment.text(name)]):
        return Finding(
            Status.WARNING,
            f"Another host would generate a different {' and '.join(local)}.",
            "Set them on every host to the values in this data directory's secrets.json.",
        )
    return Finding(Status.OK, "The secrets are set, and the extractor and the tokenizer load.")


def check_ledger() -> Finding:
    path = ledger_path().absolute()
    remedy = "Point MEMPLATFORM_ERASURE_LEDGER at a file on lasting storage that every web server can write to."
    nearest = next(place for place in (path, *path.parents) if place.exists())
    if not (nearest.is_file() if nearest == path else nearest.is_dir()) or not os.access(nearest, os.W_OK):
        return Finding(Status.FAILED, f"{path} cannot be written, so erasures would fail.", remedy)
    if not database_is_embedded() and not environment.text("MEMPLATFORM_ERASURE_LEDGER"):
        return Finding(Status.WARNING, "It is in this host's data directory, and would be lost with it.", remedy)
    return Finding(Status.OK, f"{path} can be written.")


def check_broker() -> Finding:
    try:
        broker().ping()
    except (redis.RedisError, ValueError) as error:
        if broker_is_embedded():
            remedy = "Run `memplatform up` on this data directory, or set BROKER_URL."
            return Finding(Status.FAILED, "The embedded Valkey does not answer.", remedy)
        return Finding(Status.FAILED, str(error), "Start Valkey or Redis, or correct BROKER_URL.")
    return Finding(Status.OK, "It answers.")


def check_worker() -> Finding:
    if worker_is_alive():
        return Finding(Status.OK, "At least one is running.")
    return Finding(
        Status.FAILED,
        f"None was heard from in the last {LIFETIME_SECONDS} seconds.",
        "Run `memplatform worker` with the same BROKER_URL. If one is running, read its log.",
    )


def check_beat() -> Finding:
    """Beat leaves no sign of its own, but it has the review backlog counted several times a minute."""
    if (counted := last_review_count()) and time.time() - counted["at"] < BEAT_SILENCE_SECONDS:
        return Finding(Status.OK, "Its sweeps reach a worker.")
    return Finding(
        Status.WARNING,
        f"No sweep has run in the last {BEAT_SILENCE_SECONDS // 60} minutes. Without them, retries and purges wait.",
        "Run one `memplatform beat` with the same BROKER_URL. After a start, allow it 15 seconds.",
    )


def check_model() -> Finding:
    model = settings.MEMPLATFORM_EMBEDDING_MODEL
    if settings.MEMPLATFORM_EMBEDDING_URL:
        remedy = "Start the endpoint, or correct MEMPLATFORM_EMBEDDING_URL, _MODEL, _API_KEY and _DIMENSIONS."
    else:
        remedy = "Run `memplatform fetch_model`, or correct MEMPLATFORM_EMBEDDING_MODEL and MEMPLATFORM_CACHE_DIR."
        if not is_on_disk(model=model, cache_dir=settings.MEMPLATFORM_CACHE_DIR):  # Loading it would fetch it.
            return Finding(Status.FAILED, f"{model} is neither in the cache nor a folder.", remedy)
    try:
        (vector,) = get_embedder().embed_queries(["Does the model answer?"])
    except EmbedderUnavailable as error:
        return Finding(Status.FAILED, str(error), remedy)
    return Finding(Status.OK, f"{model} gives {len(vector)} dimensions.")


def check_llm() -> Finding:
    try:
        if (model := get_chat_model()) is None:
            return Finding(Status.SKIPPED, "None is configured, and none is needed.")
        model.complete(LLM_PROBE, schema=LLM_PROBE_SCHEMA, max_tokens=1024)
    except (ChatUnavailable, ImproperlyConfigured) as error:
        remedy = "Start the endpoint, or correct MEMPLATFORM_LLM_URL, _MODEL and _API_KEY. Unset them to do without."
        return Finding(Status.FAILED, str(error), remedy)
    return Finding(Status.OK, f"{settings.MEMPLATFORM_LLM_MODEL} answers in JSON.")
