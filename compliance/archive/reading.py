"""Opens an archive that nobody has vouched for. Nothing is unpacked to disk, and every read is bounded."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from compliance.archive.format import FORMAT, MANIFEST, VERSION, data_path
from tenants.errors import Invalid

MIB = 1024 * 1024
MOST_FILES = 200
LONGEST_MANIFEST = MIB
LONGEST_LINE = 32 * MIB
SHORTEST_LINE = 40  # on average: every row has an id
ALWAYS_UNPACKED = 128 * MIB
HIGHEST_RATIO = 200
DEEPEST_NESTING = 40

_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError, ValueError, OverflowError)


@dataclass(frozen=True)
class Archive:
    zip: ZipFile
    version: int
    created_at: datetime
    scope: str
    digest_check: str
    counts: dict[str, int]

    def lines(self, store_name: str) -> Iterator[tuple[int, bytes]]:
        if store_name in self.counts:
            yield from enumerate(_lines(self.zip, data_path(store_name)), 1)


def open_archive(file: IO[bytes]) -> Archive:
    """Reads all of it once, so that a damaged archive is refused before anything is stored."""
    size = file.seek(0, os.SEEK_END)
    try:
        zip = ZipFile(file)
        _check_size(zip, size)
        manifest = _manifest(zip)
        for path, promised in manifest["files"].items():
            _check_file(zip, path, promised)
        for name, count in manifest["counts"].items():
            _check_count(zip, manifest, name, count)
    except _DAMAGE:
        raise _refusal("This is not a zip file, or it is damaged or encrypted.") from None
    described = (manifest[name] for name in ("version", "created_at", "scope", "digest_check", "counts"))
    return Archive(zip, *described)


def parse_object(data: bytes) -> dict[str, Any]:
    try:
        document = json.loads(data)
    except RecursionError:
        raise Invalid(f"It is nested more than {DEEPEST_NESTING} levels deep.") from None
    except ValueError:
        raise Invalid("It is not valid JSON.") from None
    if not isinstance(document, dict):
        raise Invalid("It is not a JSON object.")
    level: list[Any] = [document]
    for _ in range(DEEPEST_NESTING):
        inside = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        if not (level := [item for item in inside if isinstance(item, dict | list)]):
            return document
    raise Invalid(f"It is nested more than {DEEPEST_NESTING} levels deep.")


def _refusal(detail: str) -> Invalid:
    return Invalid(detail, field="file")


def _check_size(zip: ZipFile, size: int) -> None:
    """`zipfile` never yields more than an entry declares, so the declared sizes can be relied on."""
    entries = zip.infolist()
    if len(entries) > MOST_FILES:
        raise _refusal(f"An archive holds at most {MOST_FILES} files.")
    if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
        raise _refusal("An archive's files are stored or deflated. This one uses another compression.")
    if sum(entry.file_size for entry in entries) > max(ALWAYS_UNPACKED, HIGHEST_RATIO * size):
        raise _refusal(f"This zip unpacks to more than {HIGHEST_RATIO} times its size.")


def _manifest(zip: ZipFile) -> dict[str, Any]:
    if MANIFEST not in zip.namelist() or zip.getinfo(MANIFEST).file_size > LONGEST_MANIFEST:
        raise _refusal(f"This zip is not a memplatform archive: it has no usable {MANIFEST}.")
    try:
        with zip.open(MANIFEST) as member:
            manifest = parse_object(member.read(LONGEST_MANIFEST))
    except Invalid as error:
        raise _refusal(f"{MANIFEST} cannot be read. {error.detail}") from None
    if manifest.get("format") != FORMAT:
        raise _refusal("This zip is not a memplatform archive: its manifest names another format.")
    version = manifest.get("version")
    if type(version) is not int or version < 1:
        raise _refusal("The archive's version is unknown.")
    if version > VERSION:
        raise _refusal(f"The archive's version is newer than {VERSION}. Upgrade memplatform to import it.")
    for name, kind in {"files": dict, "counts": dict, "scope": str, "digest_check": str, "created_at": str}.items():
        if not isinstance(manifest.get(name), kind):
            raise _refusal(f"{MANIFEST} lacks a valid '{name}'.")
    if manifest["scope"] not in ("user", "tenant") or not all(map(str.isidentifier, manifest["counts"])):
        raise _refusal(f"{MANIFEST} lacks a valid 'scope' or 'counts'.")
    return manifest | {"created_at": _time(manifest["created_at"])}


def _time(text: str) -> datetime:
    try:
        if (moment := datetime.fromisoformat(text)).tzinfo and 1970 < moment.year < 9999:
            return moment
    except ValueError:
        pass
    raise _refusal(f"{MANIFEST} lacks a valid 'created_at'.")


def _check_file(zip: ZipFile, path: str, promised: Any) -> None:
    if path not in zip.namelist():
        raise _refusal(f"The archive lacks {path[:100]!a}, which its manifest lists.")
    checksum = hashlib.sha256()
    with zip.open(path) as member:
        while data := member.read(MIB):
            checksum.update(data)
    if not isinstance(promised, dict) or promised.get("sha256") != checksum.hexdigest():
        raise _refusal(f"{path[:100]!a} does not match its checksum. The archive is damaged or was edited.")


def _check_count(zip: ZipFile, manifest: dict[str, Any], name: str, count: Any) -> None:
    path = data_path(name)
    if path not in manifest["files"]:
        raise _refusal(f"The manifest has no checksum for {path[:100]!a}.")
    if type(count) is int and 0 <= count <= zip.getinfo(path).file_size // SHORTEST_LINE + 100:
        found = 0
        for found, _ in enumerate(_lines(zip, path), 1):
            if found > count:
                break
        if found == count:
            return
    raise _refusal(f"{path[:100]!a} does not hold as many rows as the manifest says.")


def _lines(zip: ZipFile, path: str) -> Iterator[bytes]:
    with zip.open(path) as member:
        while line := member.readline(LONGEST_LINE):
            if len(line) >= LONGEST_LINE:
                raise _refusal(f"{path[:100]!a} has a line of more than {LONGEST_LINE // MIB} MiB.")
            yield line
