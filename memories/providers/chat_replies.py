"""Reads what a chat endpoint sends back: its text without reasoning, the JSON in that text, and its errors."""

import json
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any

from memories.providers.endpoint import Reply

_TAG = r"(?:think|thinking|reasoning|thought)"
# Only at the start, as an answer may quote such tags. Some templates open the block in the prompt.
_REASONING = re.compile(
    rf"\A(?:\s*<({_TAG})>.*?(?:</\1>|\Z))+|\A(?!\s*(?:\{{|```))(?:(?!<{_TAG}>).)*?</{_TAG}>", re.DOTALL | re.IGNORECASE
)
_NO_CREDIT = re.compile(
    rb"insufficient[_ ](?:quota|balance|credit|funds)|exceeded your current quota|arrearage", re.IGNORECASE
)
_MOST_JSON_STARTS = 200


def without_reasoning(text: str) -> str:
    return _REASONING.sub("", text, count=1).strip()


def find_object(text: str, *, required: list[str]) -> dict[str, Any] | None:
    """The last whole JSON object with these members, whatever fences or prose surround it."""
    decoder = json.JSONDecoder(strict=False)
    opening = re.compile(r'\{\s*["}]')
    found, at = None, 0
    for _ in range(_MOST_JSON_STARTS):
        start = opening.search(text, at)
        if start is None:
            break
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            # An example before an answer that breaks off is not the answer.
            if any(text.startswith(f'"{name}"', start.end() - 1) for name in required):
                found = None
            at = start.end()
            continue
        if all(name in value for name in required):
            found = value
    return found


def is_out_of_credit(reply: Reply) -> bool:
    return reply.status == HTTPStatus.PAYMENT_REQUIRED or _NO_CREDIT.search(reply.body) is not None


def retry_after(reply: Reply) -> float | None:
    """The seconds that the server asks us to wait, given as milliseconds, seconds or a date."""
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", value := reply.headers.get(header, "")):
            return float(value) * unit
    try:
        when = parsedate_to_datetime(reply.headers.get("retry-after", ""))
    except ValueError:
        return None
    return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
