"""A real `memplatform up` on generated data, and the means to time requests against it.

with running_stack(sizes_from(options)) as stack:
    print(stack.measure(stack.post, [("search/", {"user_id": user_of(600), "query": "..."})]))
"""

import json
import os
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import django
import numpy as np
import psutil

from tests.product import Product, eventually

MOST_ORIGINALS = 100
DATA_NOTE = (
    "The text is generated, and the other users are copies of at most 100. Vectors of the bulk-inserted rows are\n"
    "synthetic (a topic's real vector plus noise); queries and timed writes go through the real model."
)


@dataclass(frozen=True)
class Sizes:
    messages: Sequence[int]
    """A user is made for each of these counts: see `user_of`."""
    users: int
    records: int
    """Memories, spread evenly over `users` other people."""
    kept_in: Path | None = None
    """A directory that keeps the filled database, so that later runs need not fill one again."""


def user_of(messages: int) -> str:
    return f"user-with-{messages}"


def add_size_options(parser: ArgumentParser) -> None:
    parser.add_argument("--messages", type=int, nargs="+", default=[600, 6000], help="a measured user for each count")
    parser.add_argument("--users", type=int, default=100, help="other users in the database")
    parser.add_argument("--records", type=int, default=3000, help="memories of those other users, in all")
    parser.add_argument("--keep", type=Path, help="fill a database in this directory once, and use it again")


def sizes_from(options: Namespace) -> Sizes:
    return Sizes(sorted(set(options.messages)), options.users, options.records, options.keep)


@dataclass
class Timings:
    """Milliseconds for each request: as its caller waited, and of the web server's CPU."""

    wall: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)

    HEADING = f"{'n':>5}{'p50 ms':>9}{'p95 ms':>9}{'web CPU ms':>12}"

    def __str__(self) -> str:
        # The system counts CPU in ticks of about 10 ms, so only the mean says anything.
        p50, p95 = np.percentile(self.wall, [50, 95])
        return f"{len(self.wall):>5}{p50:>9.1f}{p95:>9.1f}{np.mean(self.cpu):>12.1f}"


class Stack:
    """`product` has the URL, the key and the operator's password; `client` is an HTTP client that sends the key."""

    def __init__(self, product: Product) -> None:
        self.product = product
        self._connect()

    def post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        return self.client.post(f"/api/v1/{path}", json=body).raise_for_status().json()

    @contextmanager
    def timed(self, timings: Timings) -> Iterator[None]:
        cpu, started = self._web_cpu_seconds(), time.perf_counter()
        yield
        timings.wall.append(1000 * (time.perf_counter() - started))
        timings.cpu.append(1000 * (self._web_cpu_seconds() - cpu))

    def measure(self, call: Callable[..., object], arguments: Iterable[tuple[Any, ...]]) -> Timings:
        timings = Timings()
        for each in arguments:
            with self.timed(timings):
                call(*each)
        return timings

    def restart(self) -> None:
        self.client.close()
        self.product.stop()
        self.product.start()
        self._connect()

    def memory_megabytes(self) -> float:
        """Of every process. Where the system can tell, pages that several share are counted once."""
        total = 0
        for process in (psutil.Process(self.product.process.pid), *self.product.descendants()):
            with suppress(psutil.NoSuchProcess):
                try:
                    memory = process.memory_full_info()
                    total += getattr(memory, "pss", memory.rss)
                except psutil.AccessDenied:
                    total += process.memory_info().rss
        return total / 1e6

    def _connect(self) -> None:
        eventually(self.product.is_ready)
        self.client = self.product.client()
        server = self.product.child("serve")
        self._web = [server, *server.children(recursive=True)]

    def _web_cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._web)


def running_stack(sizes: Sizes) -> AbstractContextManager[Stack]:
    wanted = [list(sizes.messages), sizes.users, sizes.records]
    return filled_stack(lambda product: fill_product(product, sizes), wanted, sizes.kept_in)


@contextmanager
def filled_stack(fill: Callable[[Product], None], wanted: list[Any], kept_in: Path | None) -> Iterator[Stack]:
    """`wanted` says what `fill` puts in, so that a kept database of other sizes is noticed."""
    with TemporaryDirectory(prefix="memplatform-benchmark-") as temporary:
        home = (kept_in or Path(temporary)).resolve()
        home.mkdir(parents=True, exist_ok=True)
        product, note = Product(home / "data"), home / "filled.json"
        try:
            product.start()
            if product.key:
                fill(product)
                note.write_text(json.dumps([product.key, product.password, wanted]))
            product.key, product.password, filled = json.loads(note.read_text()) if note.exists() else [None] * 3
            if filled != wanted:
                raise SystemExit(f"{home} was filled with other sizes, or not to the end. Remove it.")
            yield Stack(product)
        finally:
            product.stop()


def fill_product(product: Product, sizes: Sizes) -> None:
    # In a process of its own, as Django's settings hold one data directory for good.
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        pool.submit(_fill, product.data_dir, product.key, sizes).result()


def open_data(data_dir: Path) -> None:
    os.environ.update(
        DJANGO_SETTINGS_MODULE="memplatform.settings", MEMPLATFORM_DATA_DIR=str(data_dir), MEMPLATFORM_DATABASE_POOL="0"
    )
    django.setup()


def _fill(data_dir: Path, key: str, sizes: Sizes) -> None:
    open_data(data_dir)
    from benchmarks.cloning import clone_everyone
    from benchmarks.filling import Person, fill
    from tenants.services.keys import authenticate

    actor = authenticate(key)
    if actor is None:
        raise RuntimeError("The product does not know the key that it printed.")
    originals = next(count for count in range(min(sizes.users, MOST_ORIGINALS), 0, -1) if sizes.users % count == 0)
    fill(actor=actor, people=[Person(f"person-{n}", memories=sizes.records // sizes.users) for n in range(originals)])
    clone_everyone(copies=sizes.users // originals - 1)
    fill(actor=actor, people=[Person(user_of(count), messages=count) for count in sizes.messages])


def machine_note() -> str:
    return f"{os.cpu_count()} cores, load average {' '.join(f'{load:.2f}' for load in os.getloadavg())}"
