"""What a search asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from memories.language.cleaning import clean_text
from memories.language.secrets import redact
from memories.retrieval.query_vector import Embeddings
from tenants.errors import Invalid

MEMORIES, MESSAGES = "memories", "messages"
FAST, THOROUGH = "fast", "thorough"
DEFAULT_TOP_K = 10


def usable_query(text: str) -> str:
    """A query as it is searched for and traced: clean, and without secrets."""
    return redact(clean_text(text)).strip()


@dataclass(frozen=True, kw_only=True)
class SearchRequest:
    query: str
    user_id: str | None = None
    shared: bool = False
    """Shared knowledge alone. A user's search always includes it."""
    top_k: int = DEFAULT_TOP_K
    include: Sequence[str] = (MEMORIES, MESSAGES)
    namespaces: Sequence[str] | None = None
    filters: Mapping[str, Any] = field(default_factory=dict)
    min_score: float = 0.0
    session_id: str | None = None
    as_of: datetime | None = None
    mode: str = FAST
    explain: bool = False
    quoted: bool = True
    """Without it, evidence says only where its words are, which spares masking them."""
    embeddings: Embeddings = field(default_factory=Embeddings, compare=False, repr=False)
    """The requests that are derived from this one share them."""

    def __post_init__(self) -> None:
        if not self.shared and not self.user_id:
            raise Invalid('Name a user, or ask for shared knowledge alone with "shared": true.', field="user_id")
        if self.shared and self.user_id is not None:
            raise Invalid("A user's search includes shared knowledge already. Give one of the two.", field="shared")
        if self.shared and self.session_id is not None:
            raise Invalid("A session belongs to a user, so this needs a user_id.", field="session_id")
