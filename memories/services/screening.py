"""The boundary that all outside text crosses before its first write. Call it inside the tenant's scope.

Only a message's text and a memory's statement can wait for a reviewer. Elsewhere, what would be held is redacted.
"""

from typing import Any

from django.utils import timezone

from memories.language.builtin import read_statement
from memories.language.cleaning import clean_json, clean_text
from memories.language.personal.policy import Category, category_of_value, conceal, conceal_json, find
from memories.language.secret_values import PLACEHOLDER
from memories.language.secrets import is_secret_name, redact, redact_answer, redact_json
from memories.language.terms import terms
from memories.language.values import normal_key, value_text
from memories.models import MemoryRecord
from memories.retrieval.privacy import current_policy
from tenants.errors import NotStored

FEWEST_TERMS_LEFT = 2


class RedactedAway(NotStored):
    code = "personal_data"


def screen_text(text: str) -> str:
    return conceal(redact(clean_text(text)), current_policy().restricted)


def screen_json(value: Any) -> Any:
    return conceal_json(redact_json(clean_json(value)), current_policy().restricted)


def screen_reviewable(text: str) -> str:
    return conceal(redact(clean_text(text)), current_policy().redacted)


def screen_statement(content: str, key: str, value: Any) -> tuple[str, Any]:
    """A statement's content and value together, since either can give away that the other holds a secret."""
    content, value = clean_text(content), clean_json(value)
    text, screened = value_text(value), redact(content)
    hidden_in_content = text in content and text not in screened
    if text and (hidden_in_content or is_secret_name(key)):
        screened, value = redact(content.replace(text, PLACEHOLDER)), PLACEHOLDER
    elif is_secret_name(key):
        screened = redact_answer(content)
    return conceal(screened, current_policy().redacted), redact_json(value)


def is_redacted_away(content: str, key: str, value: Any) -> bool:
    """Whether the policy takes the very point of a statement, which would leave a memory of a redaction mark."""
    if not (categories := current_policy().redacted):
        return False
    if not key and value is None and (reading := read_statement(content, sent_at=timezone.now())):
        key, value = reading.key, reading.value
    if _category_of_slot(key, value, categories):
        return True
    concealed, text = conceal(content, categories), value_text(value)
    if concealed == content:
        return False
    lost_its_value = text in content and text not in concealed
    return lost_its_value or len(terms(concealed.replace(PLACEHOLDER, " "))) < FEWEST_TERMS_LEFT


def require_something_left(content: str, key: str, value: Any) -> None:
    if is_redacted_away(clean_text(content), key, clean_json(value)):
        raise RedactedAway("Nothing was stored: this is personal data that the tenant's policy redacts.")


def held_for(record: MemoryRecord) -> Category | None:
    """What in a record the tenant wants a person to see before it is served."""
    categories = current_policy().reviewed
    found = find(f"{record.content}\n{record.entity}\n{record.key}", categories)
    return found[0].category if found else _category_of_slot(record.key, record.value, categories)


def _category_of_slot(key: str, value: Any, categories: frozenset[Category]) -> Category | None:
    if not categories:
        return None
    nested = isinstance(value, dict | list)
    inside = (each for each in sorted(categories) if nested and conceal_json(value, [each]) != value)
    return category_of_value(normal_key(key), value_text(value), categories) or next(inside, None)
