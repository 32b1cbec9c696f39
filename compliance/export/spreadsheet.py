"""Memories as a CSV that a spreadsheet opens without running or rewriting anything."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from django.db.models import QuerySet

from compliance.export.selection import streamed
from memories.models import MemoryRecord

BOM = "\ufeff"  # Excel reads Chinese as UTF-8 only with it.
FLAGS = ("multi", "safety", "pinned")
COLUMNS = {
    "id": "id",
    "user_id": "user__external_id",
    "namespace": "namespace__name",
    "session_id": "session__external_id",
    **{name: name for name in ("content", "kind", "status", "scope", "entity", "key", "value", "negated", "source")},
    **{name: name for name in ("confidence", "importance", "stated_at", "valid_from", "valid_to", "expires_at")},
    **{name: name for name in ("tags", "metadata", "agent_id", *FLAGS)},
}
NUMBERS = ("confidence", "importance")

_FORMULA = re.compile(r"[\t\r\n']|\s*[-=+@#＝＋－＠]")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+"
_NUMBER_OR_DATE = re.compile(rf"(?=\D*\d)(?:[-+\d\s.,:/%()$€£¥￥e年月日时分秒]|{_MONTH}|[ap]m)++", re.IGNORECASE)


def as_text(text: str) -> str:
    """An apostrophe goes before whatever would not stay as it is. Taking one off again gives the text back."""
    changes = _FORMULA.match(text) or _NUMBER_OR_DATE.fullmatch(text) or text.strip().lower() in ("true", "false")
    return f"'{text}" if changes else text


def spreadsheet(memories: QuerySet[MemoryRecord]) -> Iterator[str]:
    yield BOM + _line(COLUMNS)
    for row in streamed(memories, *COLUMNS.values()):
        yield _line(_cell(name, value) for name, value in zip(COLUMNS, row, strict=True))


def _cell(name: str, value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.isoformat()
    if name in (*NUMBERS, *FLAGS, "id", "negated"):
        return str(value).lower()
    return as_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()
