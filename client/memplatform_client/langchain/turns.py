"""Which of an agent's messages are this turn's, and what of them is worth storing."""

import hashlib
import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, AnyMessage, ChatMessage, HumanMessage

from memplatform_client.types import IncomingMessage

LONGEST_MESSAGE = 500_000
LONGEST_NAME = 255
MOST_MESSAGES = 500
_RECALLED = re.compile(r"<memory>.*?(?:</memory>|\Z)", re.DOTALL)


def latest_turn(messages: Sequence[AnyMessage]) -> tuple[list[AnyMessage], list[AIMessage]]:
    """The user's last run of messages, and the model's since."""
    said: list[AnyMessage] = []
    replies: list[AIMessage] = []
    for message in reversed(messages):
        # Other middleware writes summaries and prompts in the user's role, and marks them.
        if _is_the_users(message) and "lc_source" not in message.additional_kwargs:
            said.append(message)
        elif isinstance(message, AIMessage):
            if said:
                break
            replies.append(message)
    return said[::-1], replies[::-1]


def words_of(message: AnyMessage) -> str:
    """A user's blocks of text are separate remarks, which `message.text` would run together."""
    return "\n".join(block["text"] for block in message.content_blocks if block["type"] == "text")


def to_store(messages: Sequence[AnyMessage]) -> list[IncomingMessage]:
    """Words alone. Tool calls and their results may carry what was recalled."""
    stored: list[IncomingMessage] = []
    for message in messages:
        from_user = _is_the_users(message)
        text = words_of(message) if from_user else _RECALLED.sub("", message.text).strip()
        if not text.strip():
            continue
        # With the text, so that an edited message, or an id like "1" used again, is not taken for a repeat.
        digest = hashlib.sha256(f"{message.id}\n{text}".encode(errors="replace")).hexdigest()
        stored.append(
            {
                "role": "user" if from_user else "assistant",
                "name": message.name and message.name[:LONGEST_NAME],
                "content": text[:LONGEST_MESSAGE],
                "external_id": digest[:32],
                "created_at": message.additional_kwargs.get("created_at") if from_user else None,
            }
        )
    return stored[-MOST_MESSAGES:]


def _is_the_users(message: AnyMessage) -> bool:
    return isinstance(message, HumanMessage) or (isinstance(message, ChatMessage) and message.role in ("user", "human"))
