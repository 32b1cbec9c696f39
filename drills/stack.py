"""The `memplatform up` that the drills share, and the means to look into it and to break it."""

import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event
from typing import Any

import httpx
import psutil
import psycopg

from memplatform.datadir import DataDir
from memplatform.embedded.postgres import DATABASE, connect_as_superuser
from tests.product import Product, temporary_product

TENANTS = 4
INDEX_CACHE_MB = 1
# Only a product that is stuck should run out of it, not one on a slow machine.
PATIENCE_SECONDS = 300
PRODUCT_VARIABLES = ("MEMPLATFORM_", "OTEL_", "DATABASE_URL", "BROKER_URL")
INHERITED = ("MEMPLATFORM_CACHE_DIR", "MEMPLATFORM_CONDA_CHANNEL")
SETTINGS = {
    "MEMPLATFORM_INDEX_CACHE_MB": str(INDEX_CACHE_MB),
    "MEMPLATFORM_WAIT_SECONDS": "5",
}
# On a starved machine the queue for one person's lock outlasts the default, which would be a 503.
LONG_TIMEOUTS = {"MEMPLATFORM_STATEMENT_TIMEOUT": str(2 * PATIENCE_SECONDS)}


class GaveUp(Exception):
    pass


def wait_for(what: str, condition: Callable[[], object], *, pause: float = 0.25) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(psycopg.OperationalError):
            if condition():
                return
        time.sleep(pause)
    raise GaveUp(f"Waited {PATIENCE_SECONDS} s in vain for {what}.")


class Stack:
    def __init__(self, product: Product, keys: Sequence[str]) -> None:
        self.product = product
        self.keys = keys  # one for each tenant
        self._log_read = 0

    def client(self, tenant: int) -> httpx.Client:
        http = self.product.client(self.keys[tenant])
        http.timeout = httpx.Timeout(PATIENCE_SECONDS)
        return http

    def rows(self, statement: str, *parameters: Any) -> list[tuple[Any, ...]]:
        """As the superuser, who sees every tenant."""
        with connect_as_superuser(DataDir(self.product.data_dir), database=DATABASE) as database:
            return database.execute(statement, parameters or None).fetchall()

    def value(self, statement: str, *parameters: Any) -> Any:
        return self.rows(statement, *parameters)[0][0]

    def wait_until_idle(self) -> None:
        wait_for("the owed jobs to finish", lambda: not self.value("SELECT count(*) FROM memories_owedjob"))

    def read_log(self) -> str:
        """What was logged since the last call."""
        output = self.product.output
        unread, self._log_read = output[self._log_read :], len(output)
        return unread

    def processes(self, name: str) -> list[psutil.Process]:
        """One of the supervisor's children, and then its own."""
        child = self.product.child(name)
        return [child, *child.children(recursive=True)]

    def kill(self, name: str) -> None:
        """The process and its children at once, so that none of them finishes what it was doing."""
        for process in self.processes(name):
            with suppress(psutil.NoSuchProcess):
                process.kill()


@contextmanager
def frozen(process: psutil.Process) -> Iterator[None]:
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


@contextmanager
def repeating(steps: Sequence[Callable[[], None]]) -> Iterator[Event]:
    """Call each step again and again on a thread of its own. If one raises, the event is set and all stop."""
    done = Event()

    def repeat(step: Callable[[], None]) -> None:
        try:
            while not done.is_set():
                step()
        finally:
            done.set()

    with ThreadPoolExecutor(len(steps)) as threads:
        running = [threads.submit(repeat, step) for step in steps]
        try:
            yield done
        finally:
            done.set()
            for each in running:
                each.result()


def stack_environment() -> dict[str, str]:
    """Empty counts as unset, so no server, ledger or limit that the caller's environment names reaches a drill."""
    return {name: "" for name in os.environ if name.startswith(PRODUCT_VARIABLES) and name not in INHERITED} | SETTINGS


@contextmanager
def running_stack(*, long_timeouts: bool) -> Iterator[Stack]:
    with temporary_product(env=stack_environment() | (LONG_TIMEOUTS if long_timeouts else {})) as product:
        product.start()
        with ThreadPoolExecutor() as threads:
            others = list(threads.map(product.create_tenant, [f"drill-{number}" for number in range(1, TENANTS)]))
        yield Stack(product, [product.key, *others])
