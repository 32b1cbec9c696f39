"""An assistant repeats facts in its tool calls too, so removed values are masked in their arguments."""

import json
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any
from uuid import UUID

from memories.language.cleaning import clean_text
from memories.models import Fingerprint, Message
from memories.retrieval.masking import Mask, masked_text
from memories.retrieval.removed_echoes import echoable_removals, removed_in


def served_calls(messages: Sequence[Message]) -> dict[UUID, list[dict[str, Any]]]:
    """The tool calls of one user's messages. Arguments that were valid JSON stay so."""
    fingerprints = echoable_removals(messages) if any(message.tool_calls for message in messages) else []
    served = {}
    for message in messages:
        hide = partial(_hidden, message=message, fingerprints=fingerprints)
        served[message.id] = [_call(call, hide) if fingerprints else call for call in message.tool_calls]
    return served


def calls_repeat(message: Message, fingerprints: Sequence[Fingerprint], *, doomed: Collection[UUID]) -> bool:
    hide = partial(_hidden, message=message, fingerprints=fingerprints, doomed=doomed)
    return any(_call(call, hide) != call for call in message.tool_calls)


def _hidden(text: str, *, message: Message, fingerprints: Sequence[Fingerprint], doomed: Collection[UUID] = ()) -> str:
    masks = [Mask(start, end, "removed") for start, end, _ in removed_in(text, message, fingerprints, doomed)]
    return masked_text(text, masks).text if masks else text


def _call(call: dict[str, Any], hide: Callable[[str], str]) -> dict[str, Any]:
    function = call.get("function")
    if not (isinstance(function, dict) and "arguments" in function):
        return call
    return {**call, "function": {**function, "arguments": _arguments(function["arguments"], hide)}}


def _arguments(arguments: Any, hide: Callable[[str], str]) -> Any:
    if not isinstance(arguments, str):
        return _value(arguments, hide)
    try:
        parsed = json.loads(arguments)
        shown = _value(parsed, hide)
    except (ValueError, RecursionError):
        return hide(arguments)
    return arguments if shown == parsed else clean_text(json.dumps(shown, ensure_ascii=False))


def _value(value: Any, hide: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: _value(item, hide) for name, item in value.items()}
    if isinstance(value, list):
        return [_value(item, hide) for item in value]
    text = clean_text(str(value))
    return value if (shown := hide(text)) == text else shown
