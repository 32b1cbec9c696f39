"""Times one user's searches. The systems take turns at each question, so that other load hits them alike."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from operator import attrgetter
from random import Random

import httpx
import numpy as np

from benchmarks.harness import machine_note, open_data
from benchmarks.peers.processes import Peer, analyse_tables, running_peer
from evaluation.conversations import Conversation
from memplatform.datadir import DataDir
from tests.product import Product, eventually, temporary_product

Search = Callable[[str], float]
"""Asks a question, and gives the milliseconds that it took."""

RESULTS = 10
MESSAGES_PER_CALL = 100
WARM_UP = [f"What happened in week {week}?" for week in range(1, 11)]
OVER_HTTP, IN_PROCESS = "memplatform, over HTTP", "memplatform, in-process"
# Ours, the peer, and the largest ratio of their medians that meets the target.
TARGETS = ((OVER_HTTP, "mem0", 0.5), (IN_PROCESS, "langgraph", 1.0))


def compare_latency(conversation: Conversation) -> None:
    with ExitStack() as stack:
        product = stack.enter_context(temporary_product())
        product.start()
        eventually(product.is_ready)
        user, data_dir = conversation.user, DataDir(product.data_dir)
        client = stack.enter_context(product.client())
        _load_product(client, conversation)
        searches: dict[str, Search] = {
            OVER_HTTP: partial(_over_http, client, user),
            IN_PROCESS: _service(product, user),
        }
        for name in ("mem0", "langgraph"):
            peer = stack.enter_context(running_peer(name, data_dir=data_dir))
            peer.load(conversation)
            searches[name] = partial(_in_peer, peer, user)
        analyse_tables(data_dir)
        _take_turns(searches, WARM_UP)
        timings = _take_turns(searches, list(dict.fromkeys(question.question for question in conversation.questions)))
    print(f"One user with {len(conversation.messages):,} messages; {machine_note()}")
    print(f"{'':<26}{'n':>5}{'p50 ms':>9}{'p95 ms':>9}")
    for name, times in timings.items():
        print(f"{name:<26}{len(times):>5}{np.median(times):>9.1f}{np.percentile(times, 95):>9.1f}")
    for ours, theirs, most in TARGETS:
        ratio = np.median(timings[ours]) / np.median(timings[theirs])
        print(f"{ours}: {ratio:.2f} of {theirs}'s p50 (target: at most {most}; {'met' if ratio <= most else 'missed'})")


def _take_turns(searches: dict[str, Search], questions: list[str]) -> dict[str, list[float]]:
    timings: dict[str, list[float]] = {name: [] for name in searches}
    chance = Random(0)
    for question in questions:
        for name in chance.sample(list(searches), len(searches)):
            timings[name].append(searches[name](question))
    return timings


def _load_product(client: httpx.Client, conversation: Conversation) -> None:
    for session, turns in groupby(conversation.messages, attrgetter("session")):
        messages = [
            {"role": turn.role, "content": turn.text}
            | ({"name": turn.name} if turn.name else {})
            | ({"created_at": turn.time.isoformat()} if turn.time else {})
            for turn in turns
        ]
        for start in range(0, len(messages), MESSAGES_PER_CALL):
            part = messages[start : start + MESSAGES_PER_CALL]
            body = {"user_id": conversation.user, "session_id": session, "messages": part, "wait": True}
            reply = client.post("/api/v1/messages/", json=body)
            if reply.status_code != httpx.codes.OK:
                raise SystemExit(f"The messages were not indexed: {reply.status_code} {reply.text}")


def _over_http(client: httpx.Client, user: str, query: str) -> float:
    started = time.perf_counter()
    reply = client.post("/api/v1/search/", json={"user_id": user, "query": query, "top_k": RESULTS})
    found = reply.raise_for_status().json()
    elapsed = time.perf_counter() - started
    _require_full_search(found["results"], found["warnings"])
    return 1000 * elapsed


def _service(product: Product, user: str) -> Search:
    open_data(product.data_dir)
    from memories.retrieval.request import SearchRequest
    from memories.retrieval.search import search
    from tenants.services.keys import authenticate

    actor = authenticate(product.key)
    if actor is None:
        raise RuntimeError("The product does not know the key that it printed.")

    def timed(query: str) -> float:
        started = time.perf_counter()
        outcome = search(actor=actor, request=SearchRequest(user_id=user, query=query, top_k=RESULTS))
        elapsed = time.perf_counter() - started
        _require_full_search(outcome.results, outcome.warnings)
        return 1000 * elapsed

    return timed


def _in_peer(peer: Peer, user: str, query: str) -> float:
    return peer.search(user=user, query=query, limit=RESULTS)[1]


def _require_full_search(results: object, warnings: object) -> None:
    if warnings or not results:
        raise RuntimeError(f"This was no full search: {warnings or 'it found nothing'}")
