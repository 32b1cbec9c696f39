"""32 clients change and read the same few people in several tenants, while those people are being erased."""

import time
from argparse import Namespace
from collections.abc import Sequence

import numpy as np

from drills import verdicts
from drills.stack import Stack, repeating
from drills.traffic import SURE_ACTIONS, WEIGHTS, Traffic

CLIENTS = 32
USERS = ("ada", "bo", "chen")
REQUESTS, QUICK_REQUESTS = 5000, 800
# An idle backend reports its counters this much later at most.
STATISTICS_SECONDS = 11

_DEADLOCKS = "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()"
# By the key as it is written, so as not to lean on the digests that the product's own constraint uses.
_CROWDED_SLOTS = """SELECT count(*) FROM (
    SELECT FROM memories_memoryrecord WHERE status = 'active' AND key <> '' AND NOT multi AND scope = 'user'
    GROUP BY tenant_id, user_id, namespace_id, entity, key HAVING count(*) > 1) AS crowded"""
_UNFINISHED_JOBS = "SELECT count(*) FROM memories_job WHERE status <> 'completed'"
_ROWS_OF_THE_ERASED = "SELECT count(*) FROM tenants_enduser WHERE erased_at IS NOT NULL"


def run(stack: Stack, options: Namespace) -> list[str]:
    traffic = Traffic(stack, users=USERS, clients=CLIENTS, seed=options.seed)
    deadlocks_before, crowded, started = stack.value(_DEADLOCKS), 0, time.monotonic()
    with repeating([client.step for client in traffic.clients]) as stopped:
        while len(traffic.exchanges) < (QUICK_REQUESTS if options.quick else REQUESTS) and not stopped.wait(0.5):
            crowded = max(crowded, stack.value(_CROWDED_SLOTS))
    ended = time.monotonic()
    stack.wait_until_idle()
    _report(traffic.exchanges, seconds=ended - started, draining=time.monotonic() - ended)
    time.sleep(max(0, ended + STATISTICS_SECONDS - time.monotonic()))
    counts = {
        "Deadlocks": stack.value(_DEADLOCKS) - deadlocks_before,
        "Slots with more than one active value": max(crowded, stack.value(_CROWDED_SLOTS)),
        "Jobs and erasures that did not complete": stack.value(_UNFINISHED_JOBS),
        "Erased people who still have a row": stack.value(_ROWS_OF_THE_ERASED),
    }
    return [
        *verdicts.bad_statuses(traffic.exchanges),
        *verdicts.foreign_rows(traffic.exchanges),
        *verdicts.never_succeeded(traffic.exchanges, SURE_ACTIONS if options.quick else set(WEIGHTS) - {"foreign_id"}),
        *verdicts.unless_zero(counts),
        *verdicts.logged_errors(stack.read_log()),
    ]


def _report(exchanges: Sequence[verdicts.Exchange], *, seconds: float, draining: float) -> None:
    print(f"{'':<15}{'n':>6}{'2xx':>6}{'p50 ms':>9}{'p99 ms':>9}")
    for action in (*WEIGHTS, "all"):
        if chosen := [each for each in exchanges if action in (each.action, "all")]:
            p50, p99 = np.percentile([1000 * each.seconds for each in chosen], [50, 99])
            succeeded = sum(200 <= each.status < 300 for each in chosen)
            print(f"{action:<15}{len(chosen):>6}{succeeded:>6}{p50:>9.0f}{p99:>9.0f}")
    print(f"{len(exchanges) / seconds:.1f} requests a second from {CLIENTS} clients, for {seconds:.0f} s.")
    print(f"The worker finished {draining:.0f} s after them.")
