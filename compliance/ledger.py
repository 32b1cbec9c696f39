"""Every erasure, in a file outside the database, so that restoring a backup cannot undo one. It holds ids alone."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from django.conf import settings


@dataclass(frozen=True)
class Entry:
    id: str
    tenant_id: str
    scope: str
    subject: str
    target_id: str | None
    at: str


def ledger_path() -> Path:
    return Path(settings.MEMPLATFORM_ERASURE_LEDGER)


def create() -> None:
    if not ledger_path().exists():
        ledger_path().parent.mkdir(parents=True, exist_ok=True)
        ledger_path().touch(0o600)


def append(entry: Entry) -> None:
    """It is on disk before the erasure commits. One append is one write, so several processes can share the file."""
    ledger_path().parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(ledger_path(), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        # The leading newline closes a line that a crash left unfinished.
        os.write(descriptor, f"\n{json.dumps(asdict(entry))}".encode())
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def entries(path: Path | None = None) -> Iterator[Entry]:
    with (path or ledger_path()).open(encoding="utf-8") as lines:
        for line in lines:
            try:
                yield Entry(**json.loads(line))
            except json.JSONDecodeError:
                continue  # Blank, or cut short by a crash, in which case its erasure never committed.
