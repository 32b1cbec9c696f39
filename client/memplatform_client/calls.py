"""A call to the API, described without making it, so that one description serves both clients."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import IO, Any, Generic, TypeVar
from urllib.parse import quote

T = TypeVar("T")
File = bytes | IO[bytes]


@dataclass(frozen=True)
class Call(Generic[T]):
    """`T` is the reply, or for a list, one of its results."""

    method: str
    path: str
    json: Any = None
    params: Mapping[str, Any] | None = None
    file: File | None = None  # sent as a form, with `json` as its other fields
    save_to: str | PathLike[str] | None = None
    only_reads: bool = False  # though it is a POST

    @property
    def waits(self) -> bool:
        return isinstance(self.json, Mapping) and bool(self.json.get("wait"))

    @property
    def takes_idempotency_key(self) -> bool:
        return self.method == "POST" and not self.only_reads

    @property
    def is_repeatable(self) -> bool:
        """The server keeps idempotency keys for POST alone; a PATCH or a conditional PUT would meet its own effect."""
        conditional = isinstance(self.json, Mapping) and self.json.get("if_version") is not None
        return self.method != "PATCH" and not (self.method == "PUT" and conditional)


def path(*segments: str) -> str:
    """An id may come from a model or a user, and must not be able to name another route."""
    if any(segment in ("", ".", "..") for segment in segments):
        raise ValueError("An id cannot be empty, '.' or '..'.")
    return "".join(f"{quote(str(segment), safe='')}/" for segment in segments)
