"""This process's copies of owners' indexes: bounded in bytes, free of text, and checked against the database on use."""

import ctypes
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from uuid import UUID
from weakref import WeakValueDictionary

from cachetools import TTLCache
from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import Q

from memories.models import IndexState
from memories.ranking import Index
from memories.retrieval.loading import load_changes
from tenants.scope import tenant_scope

IDLE_SECONDS = 240.0
ERASURE_CHECK_SECONDS = 10.0
# What the Python objects around a small index weigh.
OVERHEAD_BYTES = 16_384
LARGE_LOAD = 20_000

Owner = tuple[UUID, UUID | None]


@dataclass(frozen=True)
class _Copy:
    index: Index
    epoch: UUID
    version: int
    space: tuple[str, int]
    half_lives: dict[int, int | None]


class IndexCache:
    def __init__(self, *, max_bytes: int, idle_seconds: float = IDLE_SECONDS) -> None:
        self._copies: TTLCache[Owner, _Copy] = TTLCache(max_bytes, idle_seconds, getsizeof=_weight)
        self._lock = threading.Lock()
        self._owner_locks: WeakValueDictionary[Owner, threading.Lock] = WeakValueDictionary()
        self._timer: threading.Timer | None = None

    @property
    def nbytes(self) -> int:
        with self._lock:
            return int(self._copies.currsize)

    def current(self, state: IndexState, *, space: tuple[str, int], half_lives: Mapping[int, int | None]) -> Index:
        """The owner's index, at least as new as `state`. Call it in the tenant's scope."""
        owner = (state.tenant_id, state.user_id)
        with self._lock:
            owner_lock = self._owner_locks.setdefault(owner, threading.Lock())
        with owner_lock:  # Searches that arrive together share one load.
            with self._lock:
                copy = self._copies.get(owner)
            if not (
                copy
                and (copy.epoch, copy.space) == (state.epoch, space)
                and copy.half_lives.items() <= half_lives.items()
            ):
                changes = load_changes(owner_id=state.user_id, after=0, space=space, half_lives=half_lives)
                copy = _Copy(Index(changes.entries), state.epoch, state.version, space, changes.half_lives)
                if len(changes.entries) > LARGE_LOAD:
                    _return_freed_memory()
            elif copy.version < state.version:
                changes = load_changes(owner_id=state.user_id, after=copy.version, space=space, half_lives=half_lives)
                index = copy.index.updated(upsert=changes.entries, remove=changes.removed)
                copy = _Copy(index, state.epoch, state.version, space, copy.half_lives | changes.half_lives)
            self._keep(owner, copy)
        return copy.index

    def drop_outdated(self) -> None:
        """Let go of the copies whose rows were erased, without waiting for a search to notice."""
        with self._lock:
            epochs = {owner: copy.epoch for owner, copy in self._copies.items()}
        for tenant_id in {tenant_id for tenant_id, _ in epochs}:
            own = {owner: epoch for owner, epoch in epochs.items() if owner[0] == tenant_id}
            with tenant_scope(tenant_id):
                cached = Q(user__in=[user_id for _, user_id in own if user_id]) | Q(user=None)
                live = set(IndexState.objects.filter(cached, user__erased_at=None).values_list("epoch", flat=True))
            with self._lock:
                for owner in (owner for owner, epoch in own.items() if epoch not in live):
                    self._copies.pop(owner, None)

    def _keep(self, owner: Owner, copy: _Copy) -> None:
        with self._lock:
            self._copies.pop(owner, None)
            if _weight(copy) <= self._copies.maxsize:
                self._copies[owner] = copy
            if not self._timer:
                self._watch()

    def _watch(self) -> None:
        # The cache expires items only when it is used, and a quiet process must let go of an erased person too.
        self._timer = threading.Timer(self._copies.ttl / 4, self._drop_idle)
        self._timer.daemon = True
        self._timer.start()

    def _drop_idle(self) -> None:
        with self._lock:
            self._copies.expire()
            self._timer = None
            if self._copies:
                self._watch()


def _return_freed_memory() -> None:
    """glibc keeps what a load has freed for the thread that ran it, which is as much again as the index takes."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def _weight(copy: _Copy) -> int:
    return copy.index.nbytes + OVERHEAD_BYTES


@cache
def index_cache() -> IndexCache:
    return IndexCache(max_bytes=settings.MEMPLATFORM_INDEX_CACHE_MB * 2**20)


def watch_for_erasures() -> None:
    """Start it once in a process that serves searches."""

    def watch() -> None:
        while True:
            time.sleep(ERASURE_CHECK_SECONDS)
            with suppress(DatabaseError):
                index_cache().drop_outdated()
            connection.close()

    threading.Thread(target=watch, name="erasure-watch", daemon=True).start()
