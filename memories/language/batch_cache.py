"""Caches of users' words that last for one extraction, so that no process keeps the words of a person since erased."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_MOST_ENTRIES = 4096
_clearers: list[Callable[[], None]] = []


def batch_cache(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    cached = lru_cache(maxsize=_MOST_ENTRIES)(function)
    _clearers.append(cached.cache_clear)
    return cast(Callable[Arguments, Result], cached)


@contextmanager
def one_batch() -> Iterator[None]:
    try:
        yield
    finally:
        for clear in _clearers:
            clear()
