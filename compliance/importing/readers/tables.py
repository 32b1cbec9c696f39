"""CSV as spreadsheets save it: any usual separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from compliance.importing.readers.columns import MEMORY, MESSAGE, field_of
from compliance.importing.readers.shapes import (
    MOST_BROKEN_LINES,
    MOST_BYTES,
    MOST_COLUMNS,
    Problem,
    Unreadable,
    require_few_rows,
)

SEPARATORS = ",;\t|，"
MOST_LINES = 2**20 + 1  # a spreadsheet can save all its empty rows
HEADER_WITHIN_ROWS = 30
HEADER_WITHIN_CHARACTERS = 64 * 1024
COLUMNS_OF_OWN_EXPORT = {"id", "user_id", "status", "stated_at", "valid_to"}

csv.field_size_limit(MOST_BYTES)


def read_table(text: str) -> tuple[list[tuple[int, dict[str, str]]], list[Problem]]:
    """Each row by its headers, with the line on which it begins."""
    if text.count("\n") > MOST_LINES:
        raise Unreadable(f"A table may have at most {MOST_LINES:,} lines. Split it.")
    separator, header_line, header = _find_header(text)
    names = _distinct(header)
    is_own_export = COLUMNS_OF_OWN_EXPORT.issubset(names)
    records, problems, broken = [], [], 0
    for line, cells in _rows(text, separator):
        if line <= header_line or cells == header:
            continue
        if cells is None:
            if (broken := broken + 1) > MOST_BROKEN_LINES:
                raise Unreadable(f"line {line}: more than {MOST_BROKEN_LINES} rows have a stray quotation mark.")
            problems.append(Problem(line, "", "A quotation mark is unclosed, or is not doubled inside a cell."))
        elif any(cells[len(names) :]):
            problems.append(Problem(line, "", "It has more cells than the header. Quote a cell with the separator."))
        else:
            record = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
            records.append((line, _as_exported(record) if is_own_export else record))
        require_few_rows(len(records) + len(problems))
    return records, problems


def _as_exported(record: dict[str, str]) -> dict[str, str]:
    """The export guards cells from spreadsheets with an apostrophe, and gives shared knowledge no user."""
    plain = {name: cell.removeprefix("'") for name, cell in record.items()}
    return plain if "user_id" in plain else {"shared": "true", **plain}


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """The rows that are not empty. A malformed one is None, and reading goes on from its second line."""
    stream = io.StringIO(text)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    while (start := stream.tell()) < len(text):
        try:
            cells = [cell.strip() for cell in next(reader)]
            if any(cells):
                yield line, cells
        except csv.Error:
            yield line, None
            stream.seek(start)
            stream.readline()
        line += text.count("\n", start, stream.tell())


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The early row that names the content and the most other fields, under whichever separator shows it."""
    declared = re.match(r'"?sep=(.)"?\W*?\n', text, re.IGNORECASE)
    best, most = None, 0
    for separator in declared[1] if declared and declared[1] not in '" ' else SEPARATORS:
        for line, cells in islice(_rows(text[:HEADER_WITHIN_CHARACTERS], separator), HEADER_WITHIN_ROWS):
            fields = {field_of(cell, MEMORY) or field_of(cell, MESSAGE) for cell in cells or []} - {None}
            if cells and "content" in fields and len(fields) > most:
                best, most = (separator, line, cells), len(fields)
    if best is None:
        raise Unreadable("No header row was found. One column must be named content, memory, text or 内容.")
    if len(best[2]) > MOST_COLUMNS:
        raise Unreadable(f"A file may have at most {MOST_COLUMNS} columns.")
    return best


def _distinct(header: list[str]) -> list[str]:
    return [name if name and name not in header[:n] else f"column {n + 1}" for n, name in enumerate(header)]
