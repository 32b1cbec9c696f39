"""What the model says that a message says, before any of it is checked."""

from dataclasses import dataclass
from typing import Any

from memories.language.cleaning import clean_text
from memories.language.llm.cues import words_of
from memories.language.values import normal_key

MOST_CLAIMS = 60
_LONGEST = {"quote": 2000, "entity": 100, "key": 64, "value": 300, "content": 600}
# Servers that enforce no schema let a model use the verbs of other memory systems.
_ACTIONS = {"add": "affirm", "update": "affirm", "delete": "forget", "remove": "forget"}


class Unfounded(Exception):
    """The message is the fixed code under which a claim is dropped."""


@dataclass(frozen=True)
class Claim:
    message: int | None
    action: str
    many: bool
    quote: str
    entity: str
    key: str
    value: str
    content: str


def reply_schema(text: str) -> dict[str, Any]:
    """Bounded in every direction, because a small model repeats itself until something stops it."""

    def words(longest: int) -> dict[str, Any]:
        return {"type": "string", "maxLength": longest}

    claim = {
        "message": {"type": "integer"},
        "quote": words(200),
        "action": {"type": "string", "enum": ["affirm", "deny", "forget"]},
        "entity": words(60),
        "key": words(40),
        "value": words(120),
        "many": {"type": "boolean"},
        "content": words(240),
    }
    most = min(MOST_CLAIMS, max(1, len(words_of(text))))
    return _object({"facts": {"type": "array", "items": _object(claim), "maxItems": most}})


def _object(members: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": members, "required": list(members), "additionalProperties": False}


def read_claim(item: Any) -> Claim:
    if not isinstance(item, dict):
        raise Unfounded("malformed")
    texts = {name: _text(item.get(name), longest) for name, longest in _LONGEST.items()}
    action = _text(item.get("action"), 20).lower() or "affirm"
    action = _ACTIONS.get(action, action)
    if action not in ("affirm", "deny", "forget") or (action != "forget" and not texts["content"]):
        raise Unfounded("malformed")
    texts["key"] = normal_key(texts["key"])
    message = item.get("message")
    return Claim(message if isinstance(message, int) else None, action, item.get("many") is True, **texts)


def _text(value: Any, longest: int) -> str:
    text = " ".join(clean_text("" if value is None else str(value)).split())
    if isinstance(value, dict | list) or len(text) > longest:
        raise Unfounded("malformed")
    return text
