"""Under load, kill each part in turn. No acknowledged write may be lost or take effect twice."""

import time
from argparse import Namespace
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from uuid import uuid4

import httpx
import psutil

from drills import verdicts
from drills.stack import Stack, frozen, repeating, wait_for
from drills.writers import Writer, effects_found, post

PARTS = {"worker": "worker", "web": "serve", "broker": "valkey", "PostgreSQL": "postgres"}
WRITERS, QUICK_WRITERS = 8, 4
OUTAGE_SECONDS, QUICK_OUTAGE_SECONDS = 20, 3
WITNESS = "witness"

_OWED_FROM_BEFORE = """SELECT count(*) FROM memories_owedjob JOIN memories_job job ON job.id = job_id
    WHERE job.created_at < %s"""
_LEASED = "SELECT count(*) FROM memories_owedjob WHERE lease IS NOT NULL AND leased_until > now()"


def run(stack: Stack, options: Namespace) -> list[str]:
    # A write that waits is committed long before its reply, so a crash makes its client repeat a stored write.
    size = QUICK_WRITERS if options.quick else WRITERS
    writers = [Writer(stack, number, waits=number % 2 == 1) for number in range(size)]
    faults = []
    with stack.client(0) as http:
        wait_for("a first write to be found", partial(_is_learned, http, WITNESS))
        print(f"{'seconds until':<15}{'answering':>11}{'learning':>10}{'caught up':>11}")
        with repeating([writer.step for writer in writers]):
            for part, name in PARTS.items():
                _wait_for_writes(writers)
                if part == "broker":
                    seconds = QUICK_OUTAGE_SECONDS if options.quick else OUTAGE_SECONDS
                    faults += _hold_broker_down(stack, http, writers, seconds=seconds)
                else:
                    wait_for("a job to be under way", lambda: stack.value(_LEASED), pause=0.01)
                    stack.kill(name)
                answering, learning, caught_up = _time_recovery(stack, http)
                print(f"{part:<15}{answering:>11.1f}{learning:>10.1f}{caught_up:>11.1f}", flush=True)
            _wait_for_writes(writers)
    stack.wait_until_idle()
    acknowledged = {name: effects for writer in writers for name, effects in writer.acknowledged.items()}
    print(f"{len(acknowledged)} writes acknowledged, after {_failed_tries(writers)} tries that were not.")
    faults += [refusal for writer in writers for refusal in writer.refusals[:1]]
    return faults + verdicts.not_exactly_once(acknowledged, effects_found(stack))


def _hold_broker_down(stack: Stack, http: httpx.Client, writers: Sequence[Writer], *, seconds: float) -> list[str]:
    # A frozen supervisor restarts nothing, and a frozen worker leaves wake-ups in the broker for it to lose.
    with frozen(psutil.Process(stack.product.process.pid)):
        with frozen(stack.product.child("worker")):
            _wait_for_writes(writers)
            stack.kill("valkey")
        failed_before, failed_searches, ends = _failed_tries(writers), 0, time.monotonic() + seconds
        while time.monotonic() < ends:
            failed_searches += not _is_found(http, WITNESS)
            time.sleep(0.25)
        _wait_for_writes(writers)
        return verdicts.unless_zero(
            {
                "Writes that failed while the broker was down": _failed_tries(writers) - failed_before,
                "Searches that failed while the broker was down": failed_searches + (not _is_found(http, WITNESS)),
            }
        )


def _time_recovery(stack: Stack, http: httpx.Client) -> tuple[float, float, float]:
    """Seconds until a search is answered, until a new write is learned, and until the older ones are too."""
    started, crashed_at = time.monotonic(), datetime.now(UTC)
    wait_for("a search to be answered", partial(_is_found, http, WITNESS))
    answering = time.monotonic() - started
    wait_for("a new write to be found", partial(_is_learned, http, f"probe-{uuid4()}"))
    learning = time.monotonic() - started
    wait_for("the jobs from before the crash", lambda: not stack.value(_OWED_FROM_BEFORE, crashed_at))
    wait_for("/readyz", stack.product.is_ready)
    return answering, learning, time.monotonic() - started


def _is_learned(http: httpx.Client, user: str) -> bool:
    body = {"user_id": user, "wait": True, "messages": [{"role": "user", "content": "I live in Oslo."}]}
    return post(http, "messages", body, {"Idempotency-Key": user}).is_success and _is_found(http, user)


def _is_found(http: httpx.Client, user: str) -> bool:
    reply = post(http, "search", {"user_id": user, "query": "Where do I live?", "include": ["memories"]})
    return reply.is_success and any("Oslo" in result["content"] for result in reply.json()["results"])


def _wait_for_writes(writers: Sequence[Writer]) -> None:
    def answered() -> int:
        return sum(len(writer.acknowledged) + len(writer.refusals) for writer in writers)

    wanted = answered() + 2 * len(writers)
    wait_for("writes to be answered", lambda: answered() >= wanted)


def _failed_tries(writers: Sequence[Writer]) -> int:
    return sum(writer.failed_tries for writer in writers)
