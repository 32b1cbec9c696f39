import time
from collections.abc import Iterator
from contextlib import contextmanager

from memories.monitoring.spans import span


class Stopwatch:
    """Times the stages of one read or write, for its Trace or Job. Each stage is a span too."""

    def __init__(self) -> None:
        self.timings: dict[str, float] = {}
        self._started = time.perf_counter()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            with span(f"stage {name}"):
                yield
        finally:
            self.timings[name] = round(self.timings.get(name, 0) + (time.perf_counter() - started) * 1000, 2)

    @property
    def elapsed_ms(self) -> float:
        return round((time.perf_counter() - self._started) * 1000, 2)
