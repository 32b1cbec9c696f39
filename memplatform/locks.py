import fcntl
import os
from pathlib import Path
from typing import Self


class FileLock:
    """A shared or exclusive lock that the kernel releases when its holder dies, however it dies."""

    def __init__(self, path: Path, *, shared: bool = False) -> None:
        self.path = path
        self._mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        self._descriptor: int | None = None

    def acquire(self, *, wait: bool = True) -> bool:
        if self._descriptor is None:
            self._descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(self._descriptor, self._mode if wait else self._mode | fcntl.LOCK_NB)
        except BlockingIOError:
            self.release()
            return False
        return True

    def would_block(self) -> bool:
        acquired = self.acquire(wait=False)
        self.release()
        return not acquired

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def __enter__(self) -> Self:
        self.acquire()
        return self

    def __exit__(self, *exception: object) -> None:
        self.release()
