"""Turns a batch of LangGraph's operations into requests, and their replies into its results. It does no I/O."""

import json
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from langgraph.store.base import (
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
)

from memplatform_client.errors import MemplatformError
from memplatform_client.recalling import LONGEST_QUERY

logger = logging.getLogger(__name__)

MOST_WRITES = 500
MOST_WRITE_BYTES = 8 * 2**20
LONGEST_SEARCH_TEXT = 8000


class ItemNotStoredError(MemplatformError):
    """The user asked not to be remembered."""


@dataclass(frozen=True)
class StoreRequest:
    path: str
    body: dict[str, Any]
    read: Callable[[Any], Result]
    place: int
    """Of its result in the batch."""
    is_recall: bool = False


def requests_for(ops: Sequence[Op], *, fields: Sequence[str] | None) -> list[StoreRequest]:
    """As in LangGraph's own stores, a batch's reads do not see its writes."""
    reads = [_read(op, place) for place, op in enumerate(ops) if not isinstance(op, PutOp)]
    puts = {(tuple(op.namespace), op.key): (place, op) for place, op in enumerate(ops) if isinstance(op, PutOp)}
    places = [place for place, _ in puts.values()]
    groups = _grouped([_write(op, fields) for _, op in puts.values()])
    return [*reads, *(StoreRequest("store/write/", {"writes": group}, _written, places[0]) for group in groups)]


def _read(op: Op, place: int) -> StoreRequest:
    body: dict[str, Any]
    if isinstance(op, GetOp):
        body = {"labels": list(op.namespace), "key": op.key, "refresh_ttl": op.refresh_ttl}
        return StoreRequest("store/get/", body, _got, place)
    if isinstance(op, SearchOp):
        body = {"prefix": list(op.namespace_prefix), "filter": op.filter or {}}
        body["query"] = (op.query or "")[-LONGEST_QUERY:]
        body |= {"limit": op.limit, "offset": op.offset, "refresh_ttl": op.refresh_ttl}
        return StoreRequest("store/search/", body, _found, place, is_recall=bool(op.query))
    if isinstance(op, ListNamespacesOp):
        body = {"prefixes": [], "suffixes": [], "max_depth": op.max_depth, "limit": op.limit, "offset": op.offset}
        for condition in op.match_conditions or ():
            body[f"{condition.match_type}es"].append(list(condition.path))
        return StoreRequest("store/labels/", body, lambda reply: [tuple(path) for path in reply["paths"]], place)
    raise TypeError(f"{type(op).__name__} is no operation of a store.")


def _write(op: PutOp, fields: Sequence[str] | None) -> dict[str, Any]:
    write: dict[str, Any] = {"labels": list(op.namespace), "key": op.key, "value": None}
    if op.value is None:
        return write
    write["value"] = value = _exact_json(dict(op.value) if isinstance(op.value, Mapping) else op.value)
    write["ttl_seconds"] = None if op.ttl is None else op.ttl * 60
    paths = fields if op.index is None else op.index or []
    if paths is not None and "$" not in paths:
        texts = (text for path in paths for text in get_text_at_path(value, path))
        write["search_text"] = "\n".join(texts)[:LONGEST_SEARCH_TEXT]
    return write


def _exact_json(value: Any) -> Any:
    try:
        copy = json.loads(json.dumps(value, ensure_ascii=False, allow_nan=False).encode())
    except (TypeError, ValueError) as error:
        raise ValueError(f"A store's value must be JSON: {error}") from None
    if copy != value:
        raise ValueError("A store's value must be JSON: a tuple, or a key that is no string, would read back changed.")
    return copy


def _grouped(writes: Sequence[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    group: list[dict[str, Any]] = []
    size = 0
    for write in writes:
        length = len(json.dumps(write))
        if group and (len(group) == MOST_WRITES or size + length > MOST_WRITE_BYTES):
            yield group
            group, size = [], 0
        group.append(write)
        size += length
    if group:
        yield group


def _written(reply: dict[str, Any]) -> None:
    if not reply["stored"]:
        raise ItemNotStoredError(reply["detail"])


def _got(reply: dict[str, Any]) -> Item | None:
    return Item(**_parts(reply["item"])) if reply["item"] else None


def _found(reply: dict[str, Any]) -> list[SearchItem]:
    for warning in reply["warnings"]:
        logger.warning("%s", warning)
    return [SearchItem(**_parts(item), score=item["score"]) for item in reply["items"]]


def _parts(item: dict[str, Any]) -> dict[str, Any]:
    times = {name: datetime.fromisoformat(item[name]) for name in ("created_at", "updated_at")}
    return {"namespace": tuple(item["labels"]), "key": item["key"], "value": item["value"], **times}
