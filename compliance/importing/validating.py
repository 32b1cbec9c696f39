"""Holds a file's rows to the API's own rules, and screens them, so that nothing unscreened ever waits."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from rest_framework.exceptions import ValidationError

from compliance.importing.readers.records import PLACE
from compliance.importing.readers.shapes import BadValue, Problem, Reading, Row
from memories.api.fields import IdentifierField
from memories.api.memories import StatementSerializer
from memories.api.messages import IncomingMessageSerializer
from memories.digests import digest
from memories.language.cleaning import message_text
from memories.models import Message
from memories.services.messages import MOST_REPEATED_SECRETS, screened_content
from memories.services.repeated_secrets import secrets_taken, without_secrets
from memories.services.replays import PROMPT_ROLES
from memories.services.screening import is_redacted_away, screen_json, screen_reviewable, screen_statement, screen_text
from memories.services.validity import begun_by
from tenants.errors import Invalid
from tenants.models import DEFAULT_NAMESPACE

Fields = dict[str, Any]


@dataclass(frozen=True)
class Item:
    """One memory, or with `message` one message, whose `fields` then say where it goes."""

    number: int
    user_id: str | None
    fields: Fields
    message: Fields | None = None
    mark: str = ""
    secrets: frozenset[str] = frozenset()  # what screening took, until the rest of its conversation is rid of it too

    @property
    def said_at(self) -> datetime | None:
        time = self.message["created_at"] if self.message else self.fields.get("stated_at")
        return datetime.fromisoformat(time) if time else None


def valid_items(reading: Reading) -> tuple[list[Item], list[Problem]]:
    memories, messages = StatementSerializer(), IncomingMessageSerializer()
    items, problems = [], []
    conversations: dict[Any, list[Item]] = {}
    for position, row in enumerate(reading.rows):
        try:
            if "messages" not in row.fields and "role" not in row.fields:
                items.append(_memory(row, memories))
                continue
            place = {name: _valid(IdentifierField(), row.fields[name], name) for name in PLACE if name in row.fields}
            stands_alone = "messages" in row.fields and "session_id" not in place
            earlier = conversations.setdefault(position if stands_alone else tuple(place.items()), [])
            earlier += _messages(row, place, messages, earlier)
        except BadValue as error:
            problems.append(Problem(row.number, error.field, str(error)))
    for conversation in filter(None, conversations.values()):
        items += _marked(list(_without_repeated_secrets(conversation)))
    return items, problems


def _valid(rules: Any, data: Any, path: str = "") -> Any:
    try:
        return rules.run_validation(data)
    except ValidationError as error:
        detail: Any = error.detail
    while isinstance(detail, dict | list):
        name, detail = next(iter(detail.items())) if isinstance(detail, dict) else (0, detail[0])
        if isinstance(name, str):
            path, rules = f"{path}.{name}".lstrip("."), getattr(rules, "fields", {}).get(name)
    # The framework's own words for a wrong choice quote the value.
    cause = f"Must be one of: {', '.join(rules.choices)}." if detail.code == "invalid_choice" else str(detail)
    raise BadValue(cause, field=path)


def _memory(row: Row, rules: StatementSerializer) -> Item:
    fields = {name: _plain(value) for name, value in _valid(rules, row.fields).items()}
    user_id = fields.pop("user_id", None)
    if user_id and fields.get("shared"):
        raise BadValue("Name one owner: a user_id, or shared set to true.", field="user_id")
    if "valid_from" in fields:
        try:
            begun_by(datetime.fromisoformat(fields["valid_from"]), now=timezone.now())
        except Invalid as refusal:
            raise BadValue(refusal.detail, field=refusal.field) from None
    if is_redacted_away(fields["content"], fields.get("key", ""), fields.get("value")):
        raise BadValue("This is personal data that the tenant's policy redacts.", field="content")
    subject = fields.get("key") or fields.get("entity", "")
    fields["content"], fields["value"] = screen_statement(fields["content"], subject, fields.get("value"))
    fields |= {name: screen_reviewable(fields[name]) for name in ("entity", "key") if name in fields}
    fields |= {name: screen_json(fields[name]) for name in ("tags", "metadata") if name in fields}
    item = Item(row.number, user_id, fields)
    session = fields.get("session_id") if fields.get("scope") == "session" else ""
    said = (fields.get(name, "") for name in ("content", "entity", "key", "value"))
    return replace(item, mark=_mark(item, session, *said, item.said_at and item.said_at.timestamp()))


def _plain(value: Any) -> Any:
    return value.isoformat() if isinstance(value, datetime) else value


def _messages(row: Row, place: Fields, rules: IncomingMessageSerializer, earlier: list[Item]) -> list[Item]:
    """All of a row's messages or none, since a conversation with a gap can be misread."""
    user_id, items = place.pop("user_id"), []
    previous, last_turn = earlier[-1].message if earlier else None, _last_turn(earlier)
    alone = {name: value for name, value in row.fields.items() if name not in PLACE}
    for number, given in enumerate(row.fields.get("messages", [alone])):
        message = _valid(rules, {"content": None, **given}, f"messages[{number}]" if "messages" in row.fields else "")
        if message.created_at is None and previous and previous["created_at"]:
            just_after = datetime.fromisoformat(previous["created_at"]) + timedelta(microseconds=1)
            message = replace(message, created_at=just_after)
        previous = asdict(message) | {
            "content": screened_content(message, last_turn),
            "name": screen_text(message.name or ""),
            "created_at": _plain(message.created_at),
            "tool_calls": screen_json(message.tool_calls),
            "metadata": screen_json(message.metadata),
        }
        secrets = secrets_taken(message_text(message.content), previous["content"])
        items.append(Item(row.number, user_id, place, previous, secrets=frozenset(secrets)))
        last_turn = _last_turn(items[-1:]) or last_turn
    return items


def _last_turn(items: list[Item]) -> Message | None:
    turns = (item.message for item in reversed(items) if item.message and item.message["role"] not in PROMPT_ROLES)
    return next((Message(role=turn["role"], content=turn["content"]) for turn in turns), None)


def _without_repeated_secrets(conversation: list[Item]) -> Iterator[Item]:
    known = sorted({secret for item in conversation for secret in item.secrets})[:MOST_REPEATED_SECRETS]
    for item in conversation:
        message = item.message or {}
        cleared = {name: without_secrets(message[name], known) for name in ("content", "tool_calls", "metadata")}
        yield replace(item, message=message | cleared, secrets=frozenset())


def _marked(conversation: list[Item]) -> Iterator[Item]:
    """A conversation with no id is named after its words. Saying "yes" twice in one makes two messages."""
    said = [
        digest(*(item.message[n] for n in ("role", "content", "created_at"))) for item in conversation if item.message
    ]
    place = {"session_id": f"import-{_mark(conversation[0], *said)[:16]}", **conversation[0].fields}
    seen: Counter[str] = Counter()
    for item, words in zip(conversation, said, strict=True):
        seen[words] += 1
        identity = (item.message or {}).get("external_id") or (words, seen[words])
        yield replace(item, fields=place, mark=_mark(item, "message", place["session_id"], identity))


def _mark(item: Item, *parts: object) -> str:
    return digest("imported", item.user_id or "", item.fields.get("namespace", DEFAULT_NAMESPACE), *parts)
