"""Reads and writes a data set: JSON Lines, with one user's messages, questions and labels on each line."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from compliance.importing.readers.decoding import decode, marked_encoding
from compliance.importing.readers.shapes import Unreadable
from evaluation.conversations import Conversation, Fact, Probe, Question, Turn, Write
from evaluation.fields import BadDataSet, Fields
from tenants.rights import Source

ROLES = ("user", "assistant", "system", "developer", "tool")
ARRAY_ADVICE = " If the file is a JSON array, jq -c '.[]' converts it."
WORDED = frozenset({"text", "name", "content", "entity", "value", "question", "answer", "stale", "never"})


def read_data_set(path: Path) -> list[Conversation]:
    """Raises BadDataSet, naming the line and the field."""
    return parse_data_set(read_file(path), called=str(path))


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadDataSet(f"{path} cannot be read: {error.strerror}.") from None


def parse_data_set(data: bytes, *, called: str) -> list[Conversation]:
    conversations: dict[str, Conversation] = {}
    for number, line in _lines(data, called):
        try:
            conversation = from_item(number, _parse(line))
            if earlier := conversations.get(conversation.user):
                raise BadDataSet(f"the user '{conversation.user}' is on line {earlier.line} too.")
        except BadDataSet as error:
            raise BadDataSet(f"{called}, line {number}: {error}") from None
        conversations[conversation.user] = conversation
    if not any(conversation.checks_something for conversation in conversations.values()):
        raise BadDataSet(f"{called} holds no questions.")
    return list(conversations.values())


def as_item(conversation: Conversation, *, screen: Callable[[str], str]) -> dict[str, Any]:
    """What `from_item` reads, with all its wording put through `screen`."""

    def plain(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {member: plain(member, each) for member, each in value.items()}
        if isinstance(value, list | tuple | frozenset):
            return [plain(name, each) for each in value]
        if isinstance(value, datetime):
            return value.isoformat()
        return screen(value) if name in WORDED else value

    return plain("", asdict(conversation))


def from_item(line: int, item: Any) -> Conversation:
    if not isinstance(item, dict):
        raise BadDataSet(f"this must be an object with user, messages and questions.{ARRAY_ADVICE}")
    fields = Fields(item)
    user = fields.identifier("user")
    turns: dict[str, Turn] = {}
    for message in fields.objects("messages", required=True):
        turn = _turn(message)
        if turns.setdefault(turn.id, turn) is not turn:
            raise message.fault("id", f"is '{turn.id}', like an earlier message's")
    writes: dict[str, Write] = {}
    for member in fields.objects("writes"):
        write = _write(member, writes)
        if write.id in turns or writes.setdefault(write.id, write) is not write:
            raise member.fault("id", f"is '{write.id}', like a message's or an earlier write's")
    known = {*turns, *writes}
    return Conversation(
        line=line,
        user=user,
        messages=list(turns.values()),
        writes=list(writes.values()),
        questions=[_question(member, known) for member in fields.objects("questions")],
        probes=[_probe(member) for member in fields.objects("probes")],
        facts=None if item.get("facts") is None else [_fact(member, turns) for member in fields.objects("facts")],
    )


def _lines(data: bytes, called: str) -> Iterator[tuple[int, str]]:
    try:
        text = decode(data, marked_encoding(data) or "utf-8")
    except Unreadable as error:
        raise BadDataSet(f"{called}, {error}") from None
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
    advice = ARRAY_ADVICE if line.startswith("[") else ""
    raise BadDataSet(f"this is not JSON ({cause}). Each line must be one whole object, in UTF-8.{advice}")


def _turn(message: Fields) -> Turn:
    if not isinstance(message.item.get("text"), str):
        raise message.fault("text", "must be a string")
    return Turn(
        id=message.identifier("id"),
        session=message.identifier("session", default="default"),
        time=message.time("time"),
        role=message.choice("role", ROLES) or "user",
        name=message.identifier("name", default=""),
        text=message.item["text"],
        namespace=message.identifier("namespace", default=""),
    )


def _write(write: Fields, earlier: Collection[str]) -> Write:
    return Write(
        id=write.identifier("id"),
        content=write.text("content"),
        entity=write.identifier("entity", default=""),
        key=write.identifier("key", default=""),
        value=write.loose_text("value"),
        source=write.choice("source", Source.values),
        namespace=write.identifier("namespace", default=""),
        derived_from=write.references("derived_from", earlier, "earlier write"),
        deleted=bool(write.flag("deleted")),
        conflict=write.flag("conflict"),
        flagged=write.flag("flagged"),
    )


def _question(question: Fields, known: Collection[str]) -> Question:
    text = question.text("question")
    if not (evidence := question.references("evidence", known, "message")):
        raise question.fault("evidence", "must list at least one message id")
    return Question(
        question=text,
        evidence=frozenset(evidence),
        category=question.identifier("category", default=""),
        answer=question.loose_text("answer"),
        stale=question.phrases("stale"),
        namespaces=question.identifiers("namespaces"),
    )


def _fact(fact: Fields, turns: Collection[str]) -> Fact:
    evidence = frozenset(fact.references("evidence", turns, "message"))
    return Fact(fact.text("value"), evidence, bool(fact.flag("negated")))


def _probe(probe: Fields) -> Probe:
    if not (never := probe.phrases("never")):
        raise probe.fault("never", "must list at least one phrase")
    return Probe(probe.text("question"), never, probe.identifiers("namespaces"))
