"""Steady traffic over more people than the index cache holds. Once warm, no process may keep growing."""

import time
from argparse import Namespace
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from drills import verdicts
from drills.stack import INDEX_CACHE_MB, Stack, repeating
from drills.traffic import Client, Traffic

CLIENTS = 4
USERS = [f"person{number}" for number in range(25)]
MINUTES, QUICK_MINUTES = 20, 4
SAMPLES = 120
PARTS = ("serve", "worker", "beat", "valkey", "postgres")

# The least that the indexes of the people searched for would weigh: the cache counts 16 KiB for each, and its vectors.
_INDEX_BYTES = """SELECT 16384 * count(DISTINCT user_id) + coalesce(sum(pg_column_size(vector)), 0)
    FROM memories_searchentry WHERE user_id IN (SELECT user_id FROM memories_trace WHERE kind <> 'read')"""


def run(stack: Stack, options: Namespace) -> list[str]:
    half = 30 * (options.minutes or (QUICK_MINUTES if options.quick else MINUTES))
    traffic = Traffic(stack, users=USERS, clients=CLIENTS, seed=options.seed)
    samples: dict[str, list[tuple[float, float]]] = defaultdict(list)
    warm_at = time.monotonic() + half
    with ThreadPoolExecutor(CLIENTS) as threads:
        list(threads.map(_meet_everyone, traffic.clients))
    with repeating([client.step for client in traffic.clients]):
        time.sleep(max(0, warm_at - time.monotonic()))
        warm_up_requests, indexed_mb = len(traffic.exchanges), stack.value(_INDEX_BYTES) / 2**20
        ends = time.monotonic() + half
        while (now := time.monotonic()) < ends:
            for part in PARTS:
                samples[part].append((now, _largest_megabytes(stack, part)))
            time.sleep(half / SAMPLES)
    stack.wait_until_idle()

    print(f"{'':<10}{'first MB':>10}{'last MB':>10}{'trend MB':>10}")
    for part, sizes in samples.items():
        print(f"{part:<10}{sizes[0][1]:>10.1f}{sizes[-1][1]:>10.1f}{verdicts.growth(sizes):>+10.1f}")
    print(f"{warm_up_requests} requests to warm up, then {len(traffic.exchanges) - warm_up_requests} in {half:.0f} s.")
    print(f"The warm-up searched {indexed_mb:.1f} MB of indexes, for a cache of {INDEX_CACHE_MB} MB.")
    faults = [fault for part in PARTS for fault in verdicts.not_flat(part, samples[part])]
    if indexed_mb < INDEX_CACHE_MB:
        faults.append("The warm-up was too short to fill the index cache. Give more --minutes.")
    log = stack.read_log()
    faults += verdicts.unless_zero({"Restarts, which would hide growth": log.count("restarting it")})
    return [*faults, *verdicts.bad_statuses(traffic.exchanges), *verdicts.logged_errors(log)]


def _meet_everyone(client: Client) -> None:
    for user in USERS:
        client.perform("messages", user)
    for user in USERS:
        client.perform("search", user)


def _largest_megabytes(stack: Stack, part: str) -> float:
    """Of the part's largest process, less mapped files and shared buffers, which fill up without leaking."""
    sizes = []
    for process in stack.processes(part):
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            sizes.append(memory.rss - getattr(memory, "shared", 0))
    return max(sizes) / 1e6
