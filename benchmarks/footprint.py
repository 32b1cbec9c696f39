"""Measures what a record costs in bytes and in CPU, through the real write path and the real model.

python -m benchmarks.footprint [--messages 300] [--memories 300] [--searches 100]

Bytes are the growth of each table and its indexes, after a VACUUM. CPU is that of each process, sweeps included.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from random import Random
from typing import Any

import psutil
from psycopg import sql

from benchmarks.chatter import line, question
from benchmarks.harness import Stack, machine_note
from benchmarks.indexing import WARM_UP, generated_messages, without_repeats
from memplatform.datadir import DataDir
from memplatform.embedded.postgres import DATABASE, connect_as_superuser
from tests.product import Product, temporary_product

PROCESSES = {"web": "serve", "worker": "worker", "PostgreSQL": "postgres"}
USERS = 10
MESSAGES_PER_WRITE = 2
# The free space and visibility maps are left out: they start at 32 kB a table, and hardly grow.
TABLE_SIZES = """SELECT relname, pg_relation_size(oid) + coalesce(pg_relation_size(nullif(reltoastrelid, 0)), 0),
    pg_indexes_size(oid) FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace"""

Request = tuple[str, dict[str, Any]]


def turns(count: int) -> Iterator[Request]:
    """As an agent sends them: what the user said, with the answer."""
    messages = without_repeats(generated_messages())
    for number in range(count // MESSAGES_PER_WRITE):
        said = list(islice(messages, MESSAGES_PER_WRITE))
        yield "messages/", {"user_id": f"user-{number % USERS}", "session_id": "chat", "messages": said, "wait": True}


def memories(count: int) -> Iterator[Request]:
    chance = Random(2)
    for number in range(count):
        said = line(chance)
        yield "memories/", {"user_id": f"user-{number % USERS}", "content": said.topic.memory.format(said.value)}


def searches(count: int) -> Iterator[Request]:
    chance = Random(3)
    for number in range(count):
        yield "search/", {"user_id": f"user-{number % USERS}", "query": question(chance)}


def family(product: Product, name: str) -> list[psutil.Process]:
    parent = product.child(name)
    return [parent, *parent.children(recursive=True)]


def cpu_milliseconds(product: Product) -> Counter[str]:
    """With each one's children, those that have ended included."""
    spent: Counter[str] = Counter()
    for label, name in PROCESSES.items():
        for process in family(product, name):
            with suppress(psutil.NoSuchProcess):
                spent[label] += round(1000 * sum(process.cpu_times()[:4]))
    return spent


def resident_megabytes(product: Product, name: str) -> float:
    return sum(process.memory_info().rss for process in family(product, name)) / 1e6


def storage(product: Product) -> dict[str, tuple[int, int, int]]:
    """Rows, table bytes and index bytes, by table."""
    with connect_as_superuser(DataDir(product.data_dir), database=DATABASE) as server:
        server.execute("VACUUM")
        count = sql.SQL("SELECT count(*) FROM {}")
        return {
            table: (server.execute(count.format(sql.Identifier(table))).fetchall()[0][0], heap, indexes)
            for table, heap, indexes in server.execute(TABLE_SIZES).fetchall()
        }


def report(stack: Stack, unit: str, count: int, requests: Callable[[int], Iterator[Request]]) -> None:
    before, started = storage(stack.product), cpu_milliseconds(stack.product)
    for path, body in requests(count):
        stack.post(path, body)
    spent, after = cpu_milliseconds(stack.product) - started, storage(stack.product)

    print(f"\nFor each {unit}, of {count:,}\n{'':<32}{'rows':>7}{'table B':>9}{'index B':>9}")
    total = 0.0
    for table in sorted(after):
        rows, heap, indexes = ((now - then) / count for now, then in zip(after[table], before[table], strict=True))
        if rows > 0 or heap + indexes > 0:
            print(f"{table:<32}{rows:>7.2f}{heap:>9.0f}{indexes:>9.0f}")
            total += heap + indexes
    print(f"{total:,.0f} bytes; CPU ms: " + ", ".join(f"{label} {spent[label] / count:.1f}" for label in PROCESSES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--messages", type=int, default=300)
    parser.add_argument("--memories", type=int, default=300, help="stated directly, besides those that are extracted")
    parser.add_argument("--searches", type=int, default=100)
    options = parser.parse_args()
    if min(options.memories, options.searches, options.messages) < 1 or options.messages % MESSAGES_PER_WRITE:
        parser.error(f"each count must be at least 1, and --messages a multiple of {MESSAGES_PER_WRITE}")

    with temporary_product() as product:
        product.start()
        stack = Stack(product)
        stack.post("messages/", {"user_id": "first", "session_id": "chat", "messages": WARM_UP, "wait": True})
        stack.post("search/", {"user_id": "first", "query": "Where do I live?"})
        report(stack, "message", options.messages, turns)
        report(stack, "memory", options.memories, memories)
        report(stack, "search", options.searches, searches)
        names = ("serve", "worker", "beat")
        print("\nResident MB: " + ", ".join(f"{name} {resident_megabytes(product, name):.0f}" for name in names))
    print(machine_note())


if __name__ == "__main__":
    main()
