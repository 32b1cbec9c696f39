"""Bulk work runs on threads of its own, so that a worker's threads are always left to live writes.

Each kind has its own lane, so an erasure never waits for an evaluation. What waits in a lane is lost with its
process, which is safe: the database records the work owed, and sweeps come again.
"""

import logging
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any

from celery import Task
from celery.signals import worker_shutdown
from django.conf import settings
from django.db import connections

from tenants.tasks import TenantTask

logger = logging.getLogger(__name__)

_lock = threading.Lock()
_lanes: dict[str, ThreadPoolExecutor] = {}
_unfinished: set[tuple[str, Hashable]] = set()


def run_in_lane(*, lane: str, key: Hashable, work: Callable[[], object]) -> None:
    """Returns at once. Work whose key is already waiting or running is dropped."""
    with _lock:
        if (lane, key) in _unfinished:
            return
        if lane not in _lanes:
            _lanes[lane] = ThreadPoolExecutor(settings.MEMPLATFORM_BULK_THREADS, thread_name_prefix=lane)
        _lanes[lane].submit(copy_context().run, _run, lane, key, work)
        _unfinished.add((lane, key))


def _run(lane: str, key: Hashable, work: Callable[[], object]) -> None:
    try:
        work()
    except Exception:
        logger.exception("Work in the lane %s failed.", lane)
    finally:
        with _lock:
            _unfinished.discard((lane, key))
        connections.close_all()


@worker_shutdown.connect
def _close_lanes(**_: Any) -> None:
    """Lets running work finish, and leaves the rest to another worker."""
    with _lock:
        lanes = list(_lanes.values())
        _lanes.clear()
        _unfinished.clear()
    for lane in lanes:
        lane.shutdown(wait=False, cancel_futures=True)
    for lane in lanes:
        lane.shutdown()


class BulkTask(Task):
    """A task that a worker hands to a lane."""

    lane = "sweeps"

    def __call__(self, *ids: str) -> Any:
        work = partial(super().__call__, *ids)
        if self.request.called_directly:
            return work()
        return run_in_lane(lane=self.lane, key=(self.name, ids), work=work)


class BulkTenantTask(BulkTask, TenantTask):
    pass
