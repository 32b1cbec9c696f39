"""Applies a tenant's choice of categories to text and to JSON."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from memories.language.personal.contacts import find_emails, find_phones
from memories.language.personal.health import find_health
from memories.language.personal.lexicon import words
from memories.language.secret_values import PLACEHOLDER
from memories.language.secrets import PLAIN_FORMS


class Category(StrEnum):
    EMAIL = "email"
    PHONE = "phone"
    HEALTH = "health"


Categories = Collection[Category]

FINDERS = {Category.EMAIL: find_emails, Category.PHONE: find_phones, Category.HEALTH: find_health}
HEALTH_KEYS = frozenset(words("health_keys"))
WORD_BREAK = re.compile(r"[_-]|(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Policy:
    redacted: frozenset[Category] = frozenset()
    reviewed: frozenset[Category] = frozenset()

    @property
    def restricted(self) -> frozenset[Category]:
        return self.redacted | self.reviewed


class Finding(NamedTuple):
    start: int
    end: int
    category: Category


def find(text: str, categories: Categories) -> list[Finding]:
    """In order, with overlapping ones joined."""
    if not categories:
        return []
    plain = text.translate(PLAIN_FORMS)
    joined: list[Finding] = []
    for found in sorted(Finding(*span, category) for category in categories for span in FINDERS[category](plain)):
        if joined and found.start <= joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, found.end))
        else:
            joined.append(found)
    return joined


def category_of_value(key: str, value: str, categories: Categories) -> Category | None:
    """The key can be all that tells: {"allergy": "peanuts"}, {"mobile": 5550142}."""
    if not categories:
        return None
    name = WORD_BREAK.sub(" ", key).lower().removesuffix(" list")
    if Category.HEALTH in categories and name in HEALTH_KEYS:
        return Category.HEALTH
    return next((found.category for found in find(f"{name}: {value}", categories) if found.end > len(name)), None)


def conceal(text: str, categories: Categories, *, key: str = "") -> str:
    """The text with `[redacted]` in place of each finding. A `key` is read as the words before it."""
    lead = f"{WORD_BREAK.sub(' ', key)}: " if key else ""
    pieces, reached = [], 0
    for start, end, _ in find(lead + text, categories):
        if end > len(lead):
            pieces += [text[reached : max(0, start - len(lead))], PLACEHOLDER]
            reached = end - len(lead)
    return "".join(pieces) + text[reached:]


def conceal_json(value: Any, categories: Categories, *, key: str = "") -> Any:
    """At any depth. JSON inside a string, such as a tool call's arguments, stays valid."""
    if not categories or value is None or isinstance(value, bool) or value in ("", [], {}):
        return value
    if Category.HEALTH in categories and _names_health(key):
        return PLACEHOLDER
    if isinstance(value, dict):
        return {
            name if _names_health(name) else conceal(name, categories): conceal_json(item, categories, key=name)
            for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [conceal_json(item, categories, key=key) for item in value]
    if isinstance(value, str):
        return _conceal_string(value, categories, key)
    return value if conceal(str(value), categories, key=key) == str(value) else PLACEHOLDER


def _names_health(key: str) -> bool:
    # In JSON a "condition" is as often a parcel's, or a query's.
    return WORD_BREAK.sub(" ", key).lower() in HEALTH_KEYS - {"condition"}


def _conceal_string(text: str, categories: Categories, key: str) -> str:
    if text.lstrip().startswith(("{", "[")):
        try:
            parsed = json.loads(text)
            concealed = conceal_json(parsed, categories, key=key)
        except (ValueError, RecursionError):
            return conceal(text, categories, key=key)
        return text if concealed == parsed else json.dumps(concealed, ensure_ascii=False)
    return conceal(text, categories, key=key)
