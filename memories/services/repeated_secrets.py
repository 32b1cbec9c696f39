"""A reply or a tool call often repeats a secret with no word that gives it away."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from memories.language.cleaning import clean_text
from memories.language.secret_values import PLACEHOLDER

SHORTEST_KNOWN_AGAIN = 4


def secrets_taken(text: str, screened: str) -> set[str]:
    """What screening took out of a text, where it is odd enough to be known again with nothing to name it."""
    taken, at = set(), 0
    for before, after in pairwise(screened.split(PLACEHOLDER)):
        start = at + len(before)
        end = text.find(after, start + 1) if after else len(text)
        if end < 0 or not text.startswith(before, at):
            break
        taken.add(text[start:end])
        at = end
    return {secret for secret in taken if len(secret) >= SHORTEST_KNOWN_AGAIN and not secret.isalpha()} - {PLACEHOLDER}


def without_secrets(value: Any, secrets: Sequence[str]) -> Any:
    """Text or JSON in which these are redacted too. JSON inside a string stays valid."""
    if isinstance(value, dict):
        return {name: without_secrets(item, secrets) for name, item in value.items()}
    if isinstance(value, list):
        return [without_secrets(item, secrets) for item in value]
    if not isinstance(value, str):
        return PLACEHOLDER if str(value) in secrets else value
    if not (present := [secret for secret in secrets if secret in value]):
        return value
    if value.startswith(("{", "[")):
        try:
            return clean_text(json.dumps(without_secrets(json.loads(value), present), ensure_ascii=False))
        except (ValueError, RecursionError):
            pass
    either = "|".join(map(re.escape, sorted(present, key=len, reverse=True)))
    return re.sub(rf"(?<![A-Za-z0-9])(?:{either})(?![A-Za-z0-9])", PLACEHOLDER, value)
