"""A child process that does not outlive its parent."""

import ctypes
import json
import os
import pwd
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from memplatform.errors import StartupError

PR_SET_PDEATHSIG = 1
STDERR = 2

_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


@dataclass(kw_only=True)
class Process:
    name: str
    command: Sequence[str | Path]
    cwd: Path | None = None
    env: Mapping[str, str] | None = None
    account: pwd.struct_passwd | None = None
    umask: int = -1
    log: Path | None = None
    """Without one, output goes to stderr, which keeps stdout for a command's result."""
    records: Path | None = None
    """Where to note the process, for `end_leftovers`."""
    stop_signal: signal.Signals = signal.SIGTERM
    orphan_signal: signal.Signals = signal.SIGKILL
    """Sent if the parent is killed."""
    grace_seconds: float = 5
    before_start: Callable[[], None] | None = None
    started_at: float = field(default=0, init=False)
    _child: subprocess.Popen[bytes] | None = field(default=None, init=False)
    _stopping: bool = field(default=False, init=False)

    @property
    def exit_status(self) -> int | None:
        return self._child.poll() if self._child else None

    def start(self) -> None:
        """Call from the main thread: Linux signals the child when the thread that started it ends."""
        if self.before_start:
            self.before_start()
        identity: dict[str, Any] = {}
        if self.account:
            identity = {"user": self.account.pw_uid, "group": self.account.pw_gid, "extra_groups": []}
        with ExitStack() as stack:
            output = stack.enter_context(self.log.open("ab")).fileno() if self.log else STDERR
            self._child = subprocess.Popen(
                self.command,
                cwd=self.cwd,
                env=self.env,
                umask=self.umask,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                # Ctrl-C reaches only the parent, which stops its children in order.
                start_new_session=True,
                preexec_fn=partial(signal_on_parent_death, self.orphan_signal, parent=os.getpid()),
                **identity,
            )
        self.started_at = time.monotonic()
        self._write_record(self._child.pid)

    def run(self) -> int:
        try:
            self.start()
            return self.wait()
        finally:
            self.stop()

    def wait(self) -> int:
        assert self._child is not None
        return self._child.wait()

    def wait_until(self, is_ready: Callable[[], bool], *, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not is_ready():
            if self.exit_status is not None or time.monotonic() > deadline:
                raise self.failure()
            time.sleep(0.02)

    def failure(self) -> StartupError:
        if self.log is None:
            return StartupError(f"{self.name} did not start; its own message is above.")
        last_lines = self.log.read_text(errors="replace").splitlines()[-10:]
        return StartupError("\n  ".join([f"{self.name} did not start. The end of {self.log}:", *last_lines]))

    def ask_to_stop(self) -> None:
        # Once only: Celery takes a second signal as an order to drop its work.
        if self._child and not self._stopping:
            self._stopping = True
            self._child.send_signal(self.stop_signal)

    def stop(self) -> None:
        if self._child is None:
            return
        self.ask_to_stop()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(self.grace_seconds)
        _kill_group(self._child.pid)
        self._child.wait()
        self._child, self._stopping = None, False
        if self.records:
            (self.records / f"{self.name}.process").unlink(missing_ok=True)

    def _write_record(self, pid: int) -> None:
        if self.records:
            with suppress(psutil.NoSuchProcess):
                record = {"pid": pid, "created": psutil.Process(pid).create_time(), "signal": self.orphan_signal}
                (self.records / f"{self.name}.process").write_text(json.dumps(record))


def end_leftovers(records: Path) -> None:
    """End what a killed parent left running. The creation time tells a leftover from a stranger with its id."""
    for path in records.glob("*.process"):
        with suppress(psutil.NoSuchProcess, ValueError):
            record = json.loads(path.read_text())
            process = psutil.Process(record["pid"])
            if process.create_time() == record["created"]:
                process.send_signal(record["signal"])
                wait_for_exit([process], seconds=15)
                _kill_group(process.pid)
        path.unlink()


def wait_for_exit(processes: Sequence[psutil.Process], *, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while any(map(is_alive, processes)):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def is_alive(process: psutil.Process) -> bool:
    # In a container without an init, an orphan stays a zombie for good.
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def signal_on_parent_death(number: signal.Signals, *, parent: int) -> None:
    """Called in the child. Only Linux can do it; elsewhere the next start calls `end_leftovers`."""
    if _prctl:
        _prctl(PR_SET_PDEATHSIG, int(number))
    if os.getppid() != parent:
        os._exit(1)
