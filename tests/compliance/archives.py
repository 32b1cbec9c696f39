"""Making, reading and tampering with archives."""

import hashlib
import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile


def export(api, **target):
    return api.post("exports/", {"wait": True, **(target or {"user_id": "u1"})}, status=200)


def download(api, **target):
    reply = api.request("GET", export(api, **target)["download_url"])
    assert reply.status_code == 200
    return reply.getvalue()


def files_of(data):
    archive = ZipFile(BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def rows_of(data, store):
    return [json.loads(line) for line in files_of(data)[f"data/{store}.jsonl"].decode().splitlines()]


def zipped(files):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def edited(data, manifest=None, **stores):
    """With other rows (objects, or raw lines), and a manifest that agrees with them."""
    files = files_of(data)
    described = json.loads(files["manifest.json"])
    for store, rows in stores.items():
        path = f"data/{store}.jsonl"
        files[path] = "".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows).encode()
        described["files"][path]["sha256"] = hashlib.sha256(files[path]).hexdigest()
        described["counts"][store] = len(rows)
    return zipped(files | {"manifest.json": json.dumps(described | (manifest or {}))})
