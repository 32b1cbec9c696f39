"""Liveness, readiness and metrics. They are middleware so that a probe needs no known Host header and no HTTPS."""

import gc
import threading
from collections.abc import Callable

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.urls import get_resolver

from memories.embedding import warm_up
from memories.providers.token_counting import token_counter
from memories.retrieval.index_cache import watch_for_erasures
from memories.retrieval.warming import warm_up_recall
from memplatform.heartbeat import worker_is_alive
from memplatform.observability.scraping import answer_scrape

Handler = Callable[[HttpRequest], HttpResponseBase]

_search_ready = threading.Event()


def prepare_search() -> None:
    """Search is ready once this process has loaded the embedding model, or has settled for keywords."""
    try:
        get_resolver().check()  # imports every view, which the first request would otherwise pay for
        watch_for_erasures()
        warm_up()
        warm_up_recall()
        token_counter(settings.MEMPLATFORM_TOKENIZER)
        # A full collection would walk all that is loaded by now, and pause some request for longer than it takes.
        gc.collect()
        gc.freeze()
    finally:
        _search_ready.set()


def answer_probes(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        match request.path_info:
            case "/healthz" | "/healthz/":
                return JsonResponse({"status": "alive"})
            case "/readyz" | "/readyz/":
                return _readiness(worker=worker_is_alive())
            # For a load balancer: with no broker or worker, writes are still accepted and search still works.
            case "/readyz/web" | "/readyz/web/":
                return _readiness()
            case "/metrics" | "/metrics/":
                return answer_scrape(request)
        return get_response(request)

    return middleware


def _readiness(**others: bool) -> JsonResponse:
    checks = {"database": _database_answers(), "search": _search_ready.is_set(), **others}
    ready = all(checks.values())
    response = JsonResponse(
        {"status": "ready" if ready else "not ready", "checks": checks}, status=200 if ready else 503
    )
    # Django would log each 503 as an error, though it is the normal answer during a start.
    response._has_been_logged = True  # type: ignore[attr-defined]
    return response


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return False
    return True
