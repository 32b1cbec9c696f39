"""Runs the web server, the worker and beat beside the embedded servers, and restarts whichever dies."""

import logging
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NoReturn

import httpx

from memplatform.address import Address
from memplatform.datadir import DataDir
from memplatform.embedded.process import Process

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1
# Keeps a child that cannot start from spinning.
MIN_SECONDS_BETWEEN_STARTS = 3


def command_process(*arguments: str, data_dir: DataDir) -> Process:
    command = [sys.executable, "-P", "-m", "memplatform", *arguments, "--data-dir", str(data_dir.path)]
    return Process(name=arguments[0], command=command, records=data_dir.run)


@contextmanager
def running(*children: Process) -> Iterator[Sequence[Process]]:
    with ExitStack() as stack:
        for child in children:
            stack.callback(child.stop)
        # Registered last and so called first: the children wind down side by side.
        for child in children:
            stack.callback(child.ask_to_stop)
            child.start()
        yield children


def wait_until_ready(*, address: Address, children: Sequence[Process]) -> None:
    """A child that dies before the first ready answer is misconfigured, and a restart would not mend it."""
    with httpx.Client(trust_env=False) as client:
        while not _is_ready(client, address):
            for child in children:
                if child.exit_status is not None:
                    raise child.failure()
            time.sleep(POLL_SECONDS)


def keep_alive(children: Sequence[Process]) -> NoReturn:
    while True:
        for child in children:
            if child.exit_status is not None and time.monotonic() > child.started_at + MIN_SECONDS_BETWEEN_STARTS:
                logger.warning("%s ended with status %s; restarting it.", child.name, child.exit_status)
                child.stop()
                child.start()
        time.sleep(POLL_SECONDS)


def _is_ready(client: httpx.Client, address: Address) -> bool:
    try:
        return client.get(f"{address.url}/readyz").status_code == 200
    except httpx.TransportError:
        return False
