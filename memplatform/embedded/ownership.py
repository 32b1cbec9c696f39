"""One process at a time owns a data directory's servers. Other commands join it as guests."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from memplatform.datadir import DataDir
from memplatform.locks import FileLock


class Ownership:
    def __init__(self, data_dir: DataDir) -> None:
        self._run = data_dir.run
        self._owner = FileLock(self._run / "owner.lock")

    def claim(self, *, wait: bool = False) -> bool:
        return self._owner.acquire(wait=wait)

    def release(self) -> None:
        self._owner.release()

    def admitting_guests(self) -> FileLock:
        """The owner holds this while its servers answer and are migrated."""
        return FileLock(self._run / "open.lock")

    def wait_for_guests(self) -> None:
        with FileLock(self._run / "guests.lock"):
            pass

    @contextmanager
    def own_or_join(self) -> Iterator[bool]:
        """Yields whether the caller is the owner. Waits while another owner is starting or stopping."""
        while not self.claim():
            with FileLock(self._run / "guests.lock", shared=True):
                if FileLock(self._run / "open.lock", shared=True).would_block():
                    yield False
                    return
            time.sleep(0.1)
        try:
            yield True
        finally:
            self.release()
