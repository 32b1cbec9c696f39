"""Bulk work runs on threads of its own, so that a worker's threads are always left to live writes.

Each kind has its own lane, so an erasure never waits for an evaluation. What waits in a lane is lost with its
process, which is safe: the database records the work owed, and sweeps come again.
"""

import logging
import threading
from collections import Counter, deque
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any
from uuid import UUID

from celery import Task
from celery.signals import worker_shutdown
from django.conf import settings
from django.db import connections

from tenants.tasks import TenantTask

logger = logging.getLogger(__name__)

Work = Callable[[], object]


class Lane:
    """A free thread goes to the tenant with the least work running, and among those to the one served longest ago."""

    def __init__(self, name: str, *, threads: int) -> None:
        self._name = name
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._lock = threading.Lock()
        self._waiting: dict[UUID | None, deque[tuple[Hashable, Work]]] = {}  # in the order of the tenants' turns
        self._running: Counter[UUID | None] = Counter()
        self._unfinished: set[Hashable] = set()

    def add(self, *, tenant_id: UUID | None, key: Hashable, work: Work) -> None:
        """Returns at once. Work whose key is already waiting or running is dropped."""
        with self._lock:
            if key in self._unfinished:
                return
            self._threads.submit(self._run_next)
            self._unfinished.add(key)
            self._waiting.setdefault(tenant_id, deque()).append((key, partial(copy_context().run, work)))

    def close(self, *, wait: bool) -> None:
        self._threads.shutdown(wait=wait, cancel_futures=True)

    def _run_next(self) -> None:
        with self._lock:
            tenant_id = min(self._waiting, key=self._running.__getitem__)
            key, work = self._waiting[tenant_id].popleft()
            self._running[tenant_id] += 1
            self._send_to_back(tenant_id)
        try:
            work()
        except Exception:
            logger.exception("Work in the lane %s failed.", self._name)
        finally:
            with self._lock:
                self._unfinished.discard(key)
                self._running -= Counter([tenant_id])
                self._send_to_back(tenant_id)  # Behind those who came while it ran.
            connections.close_all()

    def _send_to_back(self, tenant_id: UUID | None) -> None:
        if rest := self._waiting.pop(tenant_id, None):
            self._waiting[tenant_id] = rest


_lock = threading.Lock()
_lanes: dict[str, Lane] = {}


def run_in_lane(*, lane: str, tenant_id: UUID | None, key: Hashable, work: Work) -> None:
    with _lock:
        if lane not in _lanes:
            _lanes[lane] = Lane(lane, threads=settings.MEMPLATFORM_BULK_THREADS)
        _lanes[lane].add(tenant_id=tenant_id, key=key, work=work)


@worker_shutdown.connect
def _close_lanes(**_: Any) -> None:
    """Lets running work finish, and leaves the rest to another worker."""
    with _lock:
        lanes = list(_lanes.values())
        _lanes.clear()
    for wait in (False, True):
        for lane in lanes:
            lane.close(wait=wait)


class BulkTask(Task):
    """A task that a worker hands to a lane."""

    lane = "sweeps"

    def __call__(self, *ids: str) -> Any:
        work = partial(super().__call__, *ids)
        if self.request.called_directly:
            return work()
        tenant_id = UUID(ids[0]) if isinstance(self, TenantTask) else None
        return run_in_lane(lane=self.lane, tenant_id=tenant_id, key=(self.name, ids), work=work)


class BulkTenantTask(BulkTask, TenantTask):
    pass
