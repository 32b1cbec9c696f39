"""Reads a data set: JSON Lines, with one user's messages and questions on each line."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from compliance.importing.readers.decoding import decode, marked_encoding
from compliance.importing.readers.shapes import Unreadable
from memories.language.cleaning import clean_text

ROLES = ("user", "assistant", "system", "developer", "tool")
LONGEST_ID = 255


class BadDataSet(Exception):
    pass


@dataclass(frozen=True)
class Turn:
    id: str
    session: str
    time: datetime | None
    role: str
    name: str
    text: str


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]
    category: str


@dataclass(frozen=True)
class Conversation:
    line: int
    user: str
    turns: list[Turn]
    questions: list[Question]


def read_data_set(path: Path) -> list[Conversation]:
    """Raises BadDataSet, naming the line and the field."""
    conversations: dict[str, Conversation] = {}
    for number, line in _lines(path):
        try:
            conversation = _conversation(number, _parse(line))
            if earlier := conversations.get(conversation.user):
                raise BadDataSet(f"the user '{conversation.user}' is on line {earlier.line} too.")
        except BadDataSet as error:
            raise BadDataSet(f"{path}, line {number}: {error}") from None
        conversations[conversation.user] = conversation
    if not any(conversation.questions for conversation in conversations.values()):
        raise BadDataSet(f"{path} holds no questions.")
    return list(conversations.values())


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise BadDataSet(f"{path} cannot be read: {error.strerror}.") from None
    try:
        text = decode(data, marked_encoding(data) or "utf-8")
    except Unreadable as error:
        raise BadDataSet(f"{path}, {error}") from None
    # Not splitlines(): a JSON string may hold U+2028 as it is.
    for number, line in enumerate(text.split("\n"), start=1):
        if line := line.strip():
            yield number, line


def _parse(line: str) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        cause = f"{error.msg}, column {error.colno}"
    except (RecursionError, ValueError):
        cause = "it is nested too deeply, or a number is too long"
    raise BadDataSet(f"this is not JSON ({cause}). Each line must be one whole object, in UTF-8.")


def _conversation(line: int, item: Any) -> Conversation:
    if not isinstance(item, dict):
        raise BadDataSet("this must be an object with user, messages and questions.")
    user = _identifier(item.get("user"), "user")
    turns: dict[str, Turn] = {}
    for where, message in _objects(item, "messages"):
        turn = _turn(message, where)
        if turns.setdefault(turn.id, turn) is not turn:
            raise BadDataSet(f"{where}.id is '{turn.id}', like an earlier message's.")
    questions = [_question(question, where, turns) for where, question in _objects(item, "questions")]
    return Conversation(line, user, list(turns.values()), questions)


def _objects(item: dict[str, Any], name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if not isinstance(item.get(name), list):
        raise BadDataSet(f"{name} must be a list.")
    for place, member in enumerate(item[name]):
        if not isinstance(member, dict):
            raise BadDataSet(f"{name}[{place}] must be an object.")
        yield f"{name}[{place}]", member


def _turn(message: dict[str, Any], where: str) -> Turn:
    if not isinstance(message.get("text"), str):
        raise BadDataSet(f"{where}.text must be a string.")
    role = message.get("role") or "user"
    if role not in ROLES:
        raise BadDataSet(f"{where}.role must be one of: {', '.join(ROLES)}.")
    return Turn(
        id=_identifier(message.get("id"), f"{where}.id"),
        session=_identifier(message.get("session"), f"{where}.session", default="default"),
        time=_time(message.get("time"), f"{where}.time"),
        role=role,
        name=_identifier(message.get("name"), f"{where}.name", default=""),
        text=message["text"],
    )


def _question(question: dict[str, Any], where: str, turns: dict[str, Turn]) -> Question:
    text, listed = question.get("question"), question.get("evidence")
    if not isinstance(text, str) or not clean_text(text).strip():
        raise BadDataSet(f"{where}.question must be a string that is not blank.")
    if not isinstance(listed, list) or not listed:
        raise BadDataSet(f"{where}.evidence must list at least one message id.")
    evidence = frozenset(_identifier(each, f"each of {where}.evidence") for each in listed)
    if unknown := evidence - turns.keys():
        raise BadDataSet(f"{where}.evidence names '{min(unknown)}', which is no message of this user.")
    return Question(text, evidence, _identifier(question.get("category"), f"{where}.category", default=""))


def _identifier(value: Any, where: str, *, default: str | None = None) -> str:
    if value in (None, "") and default is not None:
        return default
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int) or not 0 < len(str(value)) <= LONGEST_ID:
        raise BadDataSet(f"{where} must be a string of 1 to {LONGEST_ID} characters, or a whole number.")
    return clean_text(str(value))


def _time(value: Any, where: str) -> datetime | None:
    if value in (None, ""):
        return None
    try:
        time = datetime.fromisoformat(value.strip().upper())
    except (AttributeError, ValueError):
        raise BadDataSet(f"{where} is {value!r:.60}; write it in ISO 8601, such as 2026-03-02T10:00:00Z.") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
