"""The recent conversation, in groups that go into a prompt whole or not at all."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from memories.providers.token_counting import Count

# What chat templates add around each message: its role and separators.
MESSAGE_OVERHEAD = 4


@dataclass(frozen=True)
class StoredTurn:
    id: UUID
    position: int
    role: str
    content: str
    name: str = ""
    tool_calls: tuple[dict[str, Any], ...] = ()
    tool_call_id: str = ""

    def as_openai(self) -> dict[str, Any]:
        content = self.content or (None if self.tool_calls else "")
        extras = {"name": self.name, "tool_calls": list(self.tool_calls), "tool_call_id": self.tool_call_id}
        return {"role": self.role, "content": content, **{name: value for name, value in extras.items() if value}}


@dataclass(frozen=True)
class Group:
    """One message, or a tool call with its results."""

    turns: tuple[StoredTurn, ...]
    tokens: int


def turn_tokens(turn: StoredTurn, count: Count) -> int:
    calls = json.dumps(turn.tool_calls, ensure_ascii=False) if turn.tool_calls else ""
    return MESSAGE_OVERHEAD + sum(count(part) for part in (turn.content, turn.name, turn.tool_call_id, calls) if part)


def group_turns(turns: Sequence[StoredTurn], count: Count) -> list[Group]:
    """Group turns, oldest first, into a history that a chat API accepts.

    A result whose call is not here is left out, and so is a call that was never answered, unless it is the last turn.
    """
    groups: list[list[StoredTurn]] = []
    awaiting: dict[str, list[StoredTurn]] = {}
    for turn in turns:
        if turn.role != "tool":
            groups.append([turn])
            awaiting |= {str(call.get("id")): groups[-1] for call in turn.tool_calls}
        elif (caller := awaiting.pop(turn.tool_call_id, None)) is not None:
            caller.append(turn)
    for group in groups[:-1]:
        answered = {result.tool_call_id for result in group[1:]}
        group[0] = replace(group[0], tool_calls=tuple(c for c in group[0].tool_calls if str(c.get("id")) in answered))
    kept = (group for group in groups if group[0].content or group[0].tool_calls)
    return [Group(tuple(group), sum(turn_tokens(turn, count) for turn in group)) for group in kept]


def last_exchanges(groups: Sequence[Group], exchanges: int) -> Sequence[Group]:
    """An exchange is a message of the user's and all that answers it."""
    starts = [at for at, group in enumerate(groups) if group.turns[0].role == "user"]
    return groups[starts[-exchanges] :] if len(starts) >= exchanges else groups
