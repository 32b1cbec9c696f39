"""The words that some models expect before a question and before a stored text."""

import re
from collections.abc import Mapping
from typing import NamedTuple

E5_NAME = re.compile(r"(?<![a-z0-9])e5[-_](?:small|base|large)(?!.*instruct)", re.IGNORECASE)


class Prefixes(NamedTuple):
    query: str = ""
    passage: str = ""


def prefixes_for(model: str, prompts: Mapping[str, str] | None = None) -> Prefixes:
    """The model's declared prompts, if any. The e5 family needs prefixes but does not declare them."""
    if prompts and any(prompts.values()):
        return Prefixes(prompts.get("query", ""), prompts.get("passage") or prompts.get("document", ""))
    return Prefixes("query: ", "passage: ") if E5_NAME.search(model) else Prefixes()
