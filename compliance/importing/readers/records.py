"""From a file's records, under whatever names, to the fields that the API takes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from compliance.importing.readers import columns
from compliance.importing.readers.cells import READERS, is_empty
from compliance.importing.readers.dates import order_shown_by, read_time
from compliance.importing.readers.shapes import (
    MOST_COLUMNS,
    BadValue,
    Options,
    Problem,
    Reading,
    Row,
    Unreadable,
    require_few_rows,
)

TIMES = ("stated_at", "valid_from", "expires_at", "created_at")
PLACE = ("user_id", "session_id", "namespace", "agent_id", "run_id")
NO_LONGER_HOLDING = ("superseded", "expired", "archived", "rejected", "deleted", "pending")

Fields = dict[str, Any]


def read_records(records: list[tuple[int, Any]], reading: Reading, options: Options) -> None:
    """Add each record to the reading, as a row or as a problem."""
    named = []
    for number, record in records:
        try:
            named.append(Row(number, _named(record, reading)))
        except BadValue as error:
            reading.problems.append(Problem(number, error.field, str(error)))
    orders = _date_orders(named, options)
    for row in named:
        try:
            for path, part in _parts(row.fields):
                _convert(part, orders, path)
            reading.rows.append(Row(row.number, _placed(row.fields, options)))
        except BadValue as error:
            reading.problems.append(Problem(row.number, error.field, str(error)))


def shape_of(record: Any) -> str:
    if not isinstance(record, dict):
        return "conversation" if isinstance(record, list) else ""
    if any(columns.field_of(name, columns.CONVERSATION) == "messages" for name in _holding_lists(record)):
        return "conversation"
    has_role = any(columns.field_of(name, columns.MESSAGE) == "role" for name in record)
    return "message" if has_role and "memory" not in record else "memory"


def _holding_lists(record: Fields) -> Iterator[str]:
    return (name for name, value in record.items() if isinstance(value, list))


def _named(record: Any, reading: Reading) -> Fields:
    shape = shape_of(record)
    if not shape:
        raise BadValue("This must be a JSON object.")
    if shape == "conversation":
        return _conversation(record if isinstance(record, dict) else {"messages": record}, reading)
    if shape == "message" or reading.format == "transcript":
        return {"role": None, **_rename(record, columns.MESSAGE, reading)}
    return _rename(record, columns.MEM0 if reading.format == "mem0" else columns.MEMORY, reading)


def _conversation(record: Fields, reading: Reading) -> Fields:
    fields = _rename(record, columns.CONVERSATION, reading)
    messages, about_all = fields.get("messages"), fields.pop("unknown", {})
    if not isinstance(messages, list) or not messages or not all(isinstance(each, dict) for each in messages):
        raise BadValue("Must be a list of objects with a role and a content.", field="messages")
    require_few_rows(len(messages))
    fields["messages"] = [_rename(message, columns.MESSAGE, reading) for message in messages]
    first = fields["messages"][0]
    first["unknown"] = about_all | first.get("unknown", {})
    if "created_at" in fields:
        first.setdefault("created_at", fields.pop("created_at"))
    for number, message in enumerate(fields["messages"]):
        for name in message.keys() & PLACE:
            if fields.setdefault(name, message[name]) != message.pop(name):
                raise BadValue("It differs within one conversation.", field=f"messages[{number}].{name}")
    return fields


def _rename(record: Fields, names: columns.Names, reading: Reading) -> Fields:
    fields: Fields = {}
    filled = [(header, value) for header, value in record.items() if not is_empty(value)]
    for header, value in sorted(filled, key=lambda pair: names.get(columns.plain_name(pair[0]), ("", 0))[1]):
        field = columns.field_of(header, names)
        if field and field not in fields:
            fields[field] = value
        elif columns.plain_name(header) in columns.BOOKKEEPING:
            reading.ignored_columns.add(header)
        else:
            fields.setdefault("unknown", {})[header] = value
    # The names in any other object may be data, such as user ids, which the report must not keep.
    if fields.keys() & {"content", "role", "messages"}:
        reading.unknown_columns.update(fields.get("unknown", ()))
    if len(reading.unknown_columns) > MOST_COLUMNS:
        raise Unreadable(f"A file may have at most {MOST_COLUMNS} columns.")
    return fields


def _parts(fields: Fields) -> list[tuple[str, Fields]]:
    return [("", fields), *((f"messages[{n}].", each) for n, each in enumerate(fields.get("messages", [])))]


def _date_orders(rows: list[Row], options: Options) -> dict[str, str | None]:
    found = defaultdict(list)
    for row in rows:
        for _, part in _parts(row.fields):
            for name in part.keys() & TIMES:
                found[name].append(part[name])
    of_file = order_shown_by(value for column in found.values() for value in column)
    return {name: options.date_order or order_shown_by(column) or of_file for name, column in found.items()}


def _convert(fields: Fields, orders: dict[str, str | None], path: str) -> None:
    for name, value in fields.items():
        try:
            if name in TIMES:
                fields[name] = read_time(value, order=orders[name]).isoformat()
            elif name in READERS and value is not None:
                fields[name] = READERS[name](value)
        except BadValue as error:
            raise BadValue(str(error), field=path + name) from None
    unknown = fields.pop("unknown", {})
    if (status := fields.pop("status", "active")) in NO_LONGER_HOLDING:
        raise BadValue(f"Only active memories are imported, and this one is {status}.", field="status")
    if status != "active":
        unknown["status"] = status
    if unknown and isinstance(fields.setdefault("metadata", {}), dict):
        fields["metadata"] = unknown | fields["metadata"]


def _placed(fields: Fields, options: Options) -> Fields:
    if options.namespace:
        fields.setdefault("namespace", options.namespace)
    if options.user_id and not fields.get("shared"):
        fields.setdefault("user_id", options.user_id)
    if "user_id" not in fields and not fields.get("shared"):
        raise BadValue("It names no user. Add one, or give a user_id for the whole file.", field="user_id")
    return fields
