"""Clients whose every write can be told apart in the database, and who send it again until it is acknowledged."""

import time
from collections import defaultdict
from itertools import count
from typing import Any

import httpx

from drills.stack import Stack, wait_for
from drills.verdicts import OF_A_FACT, OF_A_MESSAGE, Effects

PAUSE_SECONDS = 0.5
# Each gives one memory, in a slot of its own. One person says them all, so their jobs queue behind each other.
SENTENCES = ("I live in Lisbon.", "I am allergic to peanuts.", "我喜欢绿茶。")


class Writer:
    """A write's name is its Idempotency-Key and its `run_id`. With no `external_id`, only the key stops a repeat."""

    def __init__(self, stack: Stack, number: int, *, waits: bool) -> None:
        self.http = stack.client(number % len(stack.keys))
        self.number, self.waits = number, waits
        self.acknowledged: dict[str, Effects] = {}
        self.refusals: list[str] = []
        self.failed_tries = 0
        self._writes = count()

    def step(self) -> None:
        person, turn = divmod(next(self._writes), len(SENTENCES) + 1)
        name = f"write-{self.number}-{person}-{turn}"
        body: dict[str, Any] = {"user_id": f"writer-{self.number}-{person}", "run_id": name}
        if turn < len(SENTENCES):
            body |= {"messages": [{"role": "user", "content": SENTENCES[turn]}], "wait": self.waits}
            path, effects = "messages", OF_A_MESSAGE
        else:
            body |= {"content": "Has reached day 8 of the course.", "key": "course_day", "value": 8}
            path, effects = "memories", OF_A_FACT
        wait_for(f"an answer to {name}", lambda: self._try(name, path, body, effects), pause=PAUSE_SECONDS)
        time.sleep(PAUSE_SECONDS)

    def _try(self, name: str, path: str, body: dict[str, Any], effects: Effects) -> bool:
        reply = post(self.http, path, body, {"Idempotency-Key": name})
        if reply.is_success:
            self.acknowledged[name] = effects
        elif reply.is_client_error:
            self.refusals.append(f"{name} was refused with {reply.status_code}: {reply.text[:200]}")
        else:
            self.failed_tries += 1
            return False
        return True


def post(http: httpx.Client, path: str, body: dict[str, Any], headers: dict[str, str] | None = None) -> httpx.Response:
    """The status is 0 if no reply came."""
    try:
        return http.post(f"/api/v1/{path}/", json=body, headers=headers)
    except httpx.TransportError:
        return httpx.Response(0)


_JOBS = """(
    SELECT run_id, job.id, job.status FROM memories_job job
        JOIN memories_message said ON job.payload -> 'message_ids' ->> 0 = said.id::text
    UNION ALL SELECT run_id, job.id, job.status FROM memories_job job
        JOIN memories_memoryrecord fact ON job.decisions -> 0 ->> 'memory_id' = fact.id::text AND job.kind = 'memory'
    ) AS job"""
_ROWS_COUNTED = {
    "messages": "memories_message",
    "passages": "memories_message said JOIN memories_searchentry ON message_id = said.id AND vector IS NOT NULL",
    "jobs": _JOBS,
    "completed_jobs": f"{_JOBS} WHERE status = 'completed'",
    "memories": "memories_memoryrecord",
    "corroborations": "memories_memoryrecord, generate_series(1, corroborations)",
    "message_events": f"{_JOBS} JOIN tenants_auditevent ON target_id = job.id",
    "memory_events": "memories_memoryrecord fact JOIN tenants_auditevent ON target_id = fact.id",
}


def effects_found(stack: Stack) -> dict[str, Effects]:
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for field, rows in _ROWS_COUNTED.items():
        for name, number in stack.rows(f"SELECT run_id, count(*) FROM {rows} GROUP BY run_id"):
            counts[name][field] = number
    return {name: Effects(**each) for name, each in counts.items()}
