"""Times short-term reads and whole contexts over HTTP, in a short session and a long one.

python -m benchmarks.context --turns 50 5000
"""

import argparse
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.chatter import line, question
from benchmarks.harness import Stack, Timings, filled_stack, machine_note
from tests.product import Product

MESSAGES_PER_CALL = 250
STRATEGIES = ("summary_buffer", "buffer", "window", "summary", "retrieval")


def place_of(turns: int) -> dict[str, Any]:
    return {"user_id": f"user-{turns}", "session_id": "long"}


def converse(stack: Stack, turns: int) -> None:
    place, chance = place_of(turns), Random(turns)
    messages = [{"role": ("user", "assistant")[number % 2], "content": line(chance).text} for number in range(turns)]
    for start in range(0, turns, MESSAGES_PER_CALL):
        stack.post("messages/", place | {"messages": messages[start : start + MESSAGES_PER_CALL], "wait": True})
    for number in range(5):
        stack.client.put("/api/v1/state/", json=place | {"key": f"step_{number}", "value": 1}).raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--turns", type=int, nargs="+", default=[50, 5000])
    parser.add_argument("--requests", type=int, default=60, help="timed requests for each line")
    parser.add_argument("--keep", type=Path, help="fill a database in this directory once, and use it again")
    options, chance = parser.parse_args(), Random(1)

    def fill(product: Product) -> None:
        for turns in options.turns:
            converse(Stack(product), turns)

    with filled_stack(fill, options.turns, options.keep) as stack:

        def get(path: str, query: dict[str, Any]) -> None:
            stack.client.get(f"/api/v1/{path}", params=query).raise_for_status()

        print(f"The text is generated, and goes through the real write path.\n\n{'':<32}{'turns':>7}{Timings.HEADING}")
        for turns in options.turns:
            place = place_of(turns)
            reads = {"sessions/": place, "state/": place, "messages/": place | {"limit": 20}}
            for path, query in reads.items():
                print(f"{'GET ' + path:<32}{turns:>7,}{stack.measure(get, [(path, query)] * options.requests)}")
            for strategy in STRATEGIES:
                asked = [
                    ("context/", place | {"query": question(chance), "strategy": strategy})
                    for _ in range(options.requests)
                ]
                print(f"{'context, ' + strategy:<32}{turns:>7,}{stack.measure(stack.post, asked)}", flush=True)
        print(f"\n{machine_note()}")


if __name__ == "__main__":
    main()
