"""What ranking reads from a question."""

from collections.abc import Sequence

from memories.ranking.pool import Candidates


def query_to_embed(query: str, candidates: Sequence[Candidates]) -> str:
    """The text whose vector `rank` expects for this query over these candidates."""
    return query.strip()
