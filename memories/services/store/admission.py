"""What an item must be to be stored. Where other text would be cleaned or redacted, an item is refused."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from memories.language.cleaning import clean_json
from memories.language.personal.policy import conceal_json
from memories.language.secrets import redact_json
from memories.retrieval.privacy import current_policy
from tenants.actors import Actor
from tenants.errors import Invalid, WrongState
from tenants.models import Namespace
from tenants.rights import Scope

MOST_VALUE_BYTES = 2**20
LONGEST_SEARCH_TEXT = 8000
LONGEST_TTL_SECONDS = 100 * 365 * 24 * 3600


class HoldsSecret(Invalid):
    code = "secret"


class HoldsPersonalData(Invalid):
    code = "personal_data"


class TooLarge(Invalid):
    code = "item_too_large"


def admit(*, labels: Sequence[str], key: str, value: Any, search_text: str | None) -> tuple[str, str]:
    """The value as JSON text, and the text to index. Call it in the tenant's scope, with the labels as stored."""
    parts = {"labels": list(labels), "key": key, "value": value, "search_text": search_text}
    for name, part in parts.items():
        if clean_json(part) != part:
            raise Invalid("NUL, an unpaired surrogate or a number out of range cannot be stored.", field=name)
    content = json.dumps(value, ensure_ascii=False)
    if len(content.encode()) > MOST_VALUE_BYTES:
        raise TooLarge(f"A value may be at most {MOST_VALUE_BYTES // 2**20} MiB as JSON.", field="value")
    if "/" not in key:  # A key such as "password" tells what the value is. A file's path does not.
        parts["value"] = {key: value}
    for name, part in parts.items():
        if redact_json(part) != part:
            raise HoldsSecret("It holds a password, key, card or ID number, so nothing was stored.", field=name)
        if conceal_json(part, current_policy().restricted) != part:
            raise HoldsPersonalData(
                "It holds personal data that the tenant's policy restricts, so nothing was stored.", field=name
            )
    text = "\n".join(_words(value)) if search_text is None else search_text
    return content, text[:LONGEST_SEARCH_TEXT].strip()


def require_no_approval(actor: Actor, namespace: Namespace) -> None:
    if namespace.requires_approval and not actor.can(Scope.REVIEW):
        raise WrongState("Writes to this namespace wait for approval, and an item cannot wait.", field="namespace")


def _words(value: Any, name: str = "") -> Iterator[str]:
    """Strings speak for themselves. A number or a flag means nothing without its name."""
    if isinstance(value, dict):
        for inner, part in value.items():
            yield from _words(part, inner)
    elif isinstance(value, list):
        for part in value:
            yield from _words(part, name)
    elif value is not None:
        yield value if isinstance(value, str) else f"{name} {json.dumps(value)}"
