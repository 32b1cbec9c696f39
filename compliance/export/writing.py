"""Writes an archive a row at a time."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from datetime import date
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.db.models import QuerySet
from django.utils import timezone

from compliance.archive.format import FORMAT, MANIFEST, VERSION, data_path, digest_check
from compliance.erasure.targets import Rows
from compliance.export.page import page
from compliance.export.selection import streamed
from compliance.export.spreadsheet import spreadsheet


def write_archive(file: IO[bytes], rows: Rows, *, whole_tenant: bool) -> dict[str, int]:
    """Returns the number of rows by store."""
    now = timezone.now()
    counts = {name: each.count() for name, each in rows.items()}
    texts = {data_path(name): _json_lines(each) for name, each in rows.items()}
    texts |= {"index.html": page(rows, counts, now), "memories.csv": spreadsheet(rows["memories"])}
    with ZipFile(file, "w") as archive:
        manifest = {
            "format": FORMAT,
            "version": VERSION,
            "created_at": now.isoformat(),
            "scope": "tenant" if whole_tenant else "user",
            "digest_check": digest_check(),
            "counts": counts,
            "files": {path: _add(archive, path, pieces) for path, pieces in texts.items()},
        }
        _add(archive, MANIFEST, [json.dumps(manifest, indent=2)])
    return counts


def _add(archive: ZipFile, path: str, pieces: Iterable[str]) -> dict[str, Any]:
    entry, checksum, size = ZipInfo(path, timezone.now().timetuple()[:6]), hashlib.sha256(), 0
    entry.compress_type = ZIP_DEFLATED
    with archive.open(entry, "w", force_zip64=True) as member:
        for piece in pieces:
            data = piece.encode()
            checksum.update(data)
            size += member.write(data)
    return {"bytes": size, "sha256": checksum.hexdigest()}


def _json_lines(rows: QuerySet[Any]) -> Iterator[str]:
    names = [field.name for field in rows.model._meta.fields if field.name != "tenant"]
    for row in streamed(rows, *names):
        line = json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False, default=_as_text)
        # JSON allows these raw, but many readers of lines break at them.
        yield line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029") + "\n"


def _as_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()  # Django's encoder drops the microseconds, which order a batch of messages.
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
