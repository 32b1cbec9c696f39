"""Makes what clients send safe to store: PostgreSQL takes neither NUL nor half of a surrogate pair."""

import math
import re
from typing import Any

SURROGATES = re.compile(r"[\ud800-\udfff]+")
TEXT_PARTS = ("text", "input_text", "output_text")


def clean_text(text: str) -> str:
    """NUL becomes a space, so that words do not fuse; an unpaired surrogate becomes U+FFFD."""
    return SURROGATES.sub(_join_pairs, text.replace("\0", " "))


def clean_json(value: Any) -> Any:
    """`clean_text` on every string and key. NaN and infinity, which jsonb refuses too, become None."""
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, dict):
        return {clean_json(key): clean_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [clean_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def message_text(content: str | list[Any] | None) -> str:
    """The clean text of an OpenAI message's content. Images, audio and other parts are skipped."""
    parts = content if isinstance(content, list) else [content]
    return clean_text("\n".join(text for part in parts if (text := _part_text(part))))


def _part_text(part: Any) -> str:
    if isinstance(part, dict) and part.get("type", "text") in TEXT_PARTS:
        part = part.get("text")
    return part if isinstance(part, str) else ""


def _join_pairs(run: re.Match[str]) -> str:
    return run[0].encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
