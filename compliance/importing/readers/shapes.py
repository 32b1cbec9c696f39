"""What the readers take and give. No cause of a problem quotes the file, since reports are kept."""

from dataclasses import dataclass, field
from typing import Any

FORMATS = ("csv", "jsonl", "transcript", "mem0", "archive")
DATE_ORDERS = ("day_first", "month_first")
MOST_BYTES = 16 * 1024 * 1024
MOST_ROWS = 50_000
MOST_COLUMNS = 200
MOST_BROKEN_LINES = 200  # each can cost a pass over the whole file


class Unreadable(Exception):
    """The file as a whole cannot be imported."""

    def __init__(self, cause: str, *, field: str = "file") -> None:
        super().__init__(cause)
        self.field = field


class BadValue(Exception):
    """One row cannot be imported."""

    def __init__(self, cause: str, *, field: str = "") -> None:
        super().__init__(cause)
        self.field = field


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves it to the file. `user_id` and `namespace` are for the rows that name none."""

    format: str | None = None
    encoding: str | None = None
    date_order: str | None = None
    user_id: str | None = None
    namespace: str | None = None


@dataclass(frozen=True, order=True)
class Problem:
    row: int
    field: str
    cause: str


@dataclass(frozen=True)
class Row:
    """`fields` are those of a memory, or with `messages` those of a conversation, as the API takes them."""

    number: int
    fields: dict[str, Any]


@dataclass
class Reading:
    format: str
    encoding: str = ""
    numbered_by: str = "line"  # or "item", in a file that is one JSON list
    rows: list[Row] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    unknown_columns: set[str] = field(default_factory=set)  # kept in metadata
    ignored_columns: set[str] = field(default_factory=set)  # another system's bookkeeping


def require_few_rows(count: int) -> None:
    if count > MOST_ROWS:
        raise Unreadable(f"A file may hold at most {MOST_ROWS:,} memories or messages. Split it.")
