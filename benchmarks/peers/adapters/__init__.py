"""What runs inside a peer's environment, which has no Django. Each peer's module has a class named `Adapter`."""

from dataclasses import dataclass
from typing import TypedDict


@dataclass(frozen=True)
class Setup:
    database_url: str
    scratch: str
    """A directory that lasts for the run, shared by the peers."""
    cache_dir: str
    reranker: str


class Message(TypedDict):
    id: str
    text: str
    time: str | None
