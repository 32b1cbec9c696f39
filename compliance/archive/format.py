"""What the writer and the reader of an archive agree on. docs/export.md describes it."""

from memories.digests import digest

FORMAT = "memplatform-archive"
VERSION = 1
MANIFEST = "manifest.json"


def data_path(store_name: str) -> str:
    return f"data/{store_name}.jsonl"


def digest_check() -> str:
    """The same only where keyed digests are: in one tenant, under one key."""
    return digest(FORMAT)
