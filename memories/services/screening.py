"""The boundary that all outside text crosses before its first write."""

from typing import Any

from memories.language.cleaning import clean_json, clean_text
from memories.language.secrets import is_secret_name, redact, redact_json
from memories.language.values import value_text

REDACTED = "[redacted]"


def screen_text(text: str) -> str:
    return redact(clean_text(text))


def screen_json(value: Any) -> Any:
    return redact_json(clean_json(value))


def screen_statement(content: str, key: str, value: Any) -> tuple[str, Any]:
    """A statement's content and value together, since either can give away that the other holds a secret."""
    content, value = clean_text(content), clean_json(value)
    text, screened = value_text(value), redact(content)
    hidden_in_content = text in content and text not in screened
    if text and (hidden_in_content or is_secret_name(key)):
        return redact(content.replace(text, REDACTED)), REDACTED
    return screened, redact_json(value)
