"""Tell a file's format, and read it into rows."""

import re
from typing import Any

from compliance.importing.readers.decoding import decode, detect_encoding
from compliance.importing.readers.documents import read_values
from compliance.importing.readers.records import read_records, shape_of
from compliance.importing.readers.shapes import MOST_BYTES, Options, Reading, Unreadable, require_few_rows
from compliance.importing.readers.tables import read_table

WRAPPERS = ("results", "memories", "data", "items", "conversations")
_OTHER_FILES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff")
_CODE_FENCE = re.compile(r"```\w*(?=\n)")
_BEGINS_AS_JSON = re.compile(r'\s*+(?:(?:#|//).*\n\s*+){0,20}(?:\{|\[\s*[\[{\]"])')


def read_file(data: bytes, options: Options) -> Reading:
    """Raises Unreadable where the whole file is at fault."""
    if len(data) > MOST_BYTES:
        raise Unreadable(f"A file may be at most {MOST_BYTES // 1024 // 1024} MiB. Split it.")
    if data.startswith(_OTHER_FILES):
        raise Unreadable("This is no text file. Unpack it, or save a spreadsheet as CSV.")
    encoding = options.encoding or detect_encoding(data)
    text = decode(data, encoding).rstrip("\x1a\0")
    if fenced := _CODE_FENCE.match(text):  # as copied from a chat
        text = text[fenced.end() :].rstrip().removesuffix("```")
    if not text.strip():
        raise Unreadable("The file is empty.")
    records: list[tuple[int, Any]]
    if options.format == "csv" or not (options.format or _BEGINS_AS_JSON.match(text)):
        records, problems = read_table(text)
        reading = Reading("csv", encoding, problems=problems)
    else:
        records, problems = read_values(text)
        reading = Reading("jsonl", encoding, problems=problems)
        records = _unwrapped(records, reading)
        reading.format = options.format or _json_format(records)
    require_few_rows(len(records))
    read_records(records, reading, options)
    require_few_rows(sum(len(row.fields.get("messages", [row])) for row in reading.rows))
    if not reading.rows and not reading.problems:
        raise Unreadable("The file holds no rows.")
    return reading


def _unwrapped(values: list[tuple[int, Any]], reading: Reading) -> list[tuple[int, Any]]:
    """The items of a file that is one list, or pages of one."""
    lists = [_wrapped_list(value, reading) for _, value in values]
    if len(values) == 1 and isinstance(values[0][1], list):
        lists = [values[0][1]]
    if reading.problems or None in lists:
        pairs = zip(values, lists, strict=True)
        return [(line, item) for (line, value), items in pairs for item in ([value] if items is None else items)]
    reading.numbered_by = "item"
    return list(enumerate((item for items in lists for item in items or []), start=1))


def _wrapped_list(value: Any, reading: Reading) -> list[Any] | None:
    if not isinstance(value, dict) or value.keys() & {"content", "memory", "messages"}:
        return None
    name = next((name for name in WRAPPERS if isinstance(value.get(name), list)), None)
    if name is None:
        return None
    about_all = {key: value[key] for key in ("user_id", "namespace") if key in value}
    reading.ignored_columns.update(value.keys() - {name, *about_all})
    return [about_all | item if isinstance(item, dict) else item for item in value[name]]


def _json_format(records: list[tuple[int, Any]]) -> str:
    shapes = {shape_of(record) for _, record in records} - {""}
    if shapes and "memory" not in shapes:
        return "transcript"
    return "mem0" if any(isinstance(each, dict) and {"id", "memory"} <= each.keys() for _, each in records) else "jsonl"
