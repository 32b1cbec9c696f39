from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from memories.retrieval.request import FAST

DEFAULT_MAX_TOKENS = 4000
DEFAULT_WINDOW = 5
DEFAULT_HISTORY_TOKENS = 2000
# Below it, a loose link cannot be told from noise. Widening looks for those by topic instead.
DEFAULT_MIN_SCORE = 0.3


@dataclass(frozen=True, kw_only=True)
class ContextRequest:
    user_id: str
    session_id: str | None = None
    query: str | None = None  # by default, the user's latest message
    max_tokens: int = DEFAULT_MAX_TOKENS
    strategy: str | None = None  # by default, the tenant's
    window: int = DEFAULT_WINDOW
    history_tokens: int = DEFAULT_HISTORY_TOKENS
    language: str | None = None  # by default, the query's
    namespaces: Sequence[str] | None = None
    filters: Mapping[str, Any] = field(default_factory=dict)
    min_score: float = DEFAULT_MIN_SCORE
    mode: str = FAST
