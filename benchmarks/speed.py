"""Times searches and writes over HTTP, one request at a time, against a real `memplatform up`.

python -m benchmarks.speed --messages 600 6000 60000 --users 10000 --records 300000
"""

import argparse
from random import Random
from typing import Any
from uuid import uuid4

from benchmarks.chatter import line, question
from benchmarks.harness import (
    DATA_NOTE,
    Stack,
    Timings,
    add_size_options,
    machine_note,
    running_stack,
    sizes_from,
    user_of,
)
from tests.product import eventually

WARM_UP_SEARCHES = 5
SESSION = f"live-{uuid4()}"  # A kept database has closed that of the run before.


def search(stack: Stack, user_id: str, chance: Random, timings: Timings) -> None:
    body = {"user_id": user_id, "query": question(chance)}
    with stack.timed(timings):
        reply = stack.post("search/", body)
    # A summary that is written in the background may still await its vector, which spares the search nothing.
    if any(warning.startswith("Only keywords") for warning in reply["warnings"]) or not reply["results"]:
        raise RuntimeError(f"This was no full search: {reply['warnings'] or 'it found nothing'}")


def time_searches(stack: Stack, user_id: str, chance: Random, count: int, *, after_write: bool = False) -> Timings:
    timings = Timings()
    for _ in range(count):
        if after_write:
            stack.post("messages/", _turn(user_id, chance) | {"wait": True})
        search(stack, user_id, chance, timings)
    return timings


def time_acknowledgements(stack: Stack, user_id: str, chance: Random, count: int) -> Timings:
    """Each write meets an idle worker, as a turn of a chat does."""
    timings = Timings()
    for _ in range(count):
        body = _turn(user_id, chance)
        with stack.timed(timings):
            job = stack.post("messages/", body)
        _wait_for(stack, job["id"])
    return timings


def _wait_for(stack: Stack, job_id: str) -> None:
    eventually(lambda: stack.client.get(f"/api/v1/jobs/{job_id}/").json()["status"] == "completed")


def _turn(user_id: str, chance: Random) -> dict[str, Any]:
    messages = [{"role": role, "content": line(chance).text} for role in ("user", "assistant")]
    return {"user_id": user_id, "session_id": SESSION, "messages": messages}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_size_options(parser)
    parser.add_argument("--searches", type=int, default=200, help="timed searches for each user")
    parser.add_argument("--writes", type=int, default=50, help="timed writes, and searches after one, for each user")
    parser.add_argument("--restarts", type=int, default=3)
    options = parser.parse_args()
    sizes, chance = sizes_from(options), Random(1)

    def report(what: str, messages: int, timings: Timings) -> None:
        print(f"{what:<30}{messages:>9,}{timings}", flush=True)

    print(
        f"{sizes.records:,} memories across {sizes.users:,} users, beside the measured ones.\n{DATA_NOTE}", flush=True
    )
    with running_stack(sizes) as stack:
        print(f"{machine_note()}\n\n{'':<30}{'messages':>9}{Timings.HEADING}")
        for count in sizes.messages:
            user_id = user_of(count)
            report("first search of this run", count, time_searches(stack, user_id, chance, 1))
            time_searches(stack, user_id, chance, WARM_UP_SEARCHES)
            report("search", count, time_searches(stack, user_id, chance, options.searches))
            after_write = time_searches(stack, user_id, chance, options.writes, after_write=True)
            report("search straight after a write", count, after_write)
            report("write acknowledgement", count, time_acknowledgements(stack, user_id, chance, options.writes))
        megabytes = stack.memory_megabytes()
        # A start loads the indexes of those who searched in the last minutes.
        for count in sizes.messages:
            time_searches(stack, user_of(count), chance, 1)
        firsts = {count: Timings() for count in sizes.messages}
        for _ in range(options.restarts):
            stack.restart()
            for count, timings in firsts.items():
                search(stack, user_of(count), chance, timings)
        for count, timings in firsts.items() if options.restarts else ():
            report("first search after a restart", count, timings)
        print(f"\nThe whole stack held {megabytes:,.0f} MB after the searches and writes.\n{machine_note()}")


if __name__ == "__main__":
    main()
