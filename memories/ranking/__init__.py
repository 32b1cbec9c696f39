"""Hybrid ranking of memories and messages. See docs/ranking.md.

Writing: store `analyse(text, speaker=…)` and the vector of `passage_to_embed(text, speaker=…)`.
Reading: keep an `Index` of each owner's `Entry` rows, embed `query_to_embed(…)`, and call `rank`.
"""

from memories.ranking.analysis import analyse, passage_to_embed
from memories.ranking.entry import NO_ID, Batch, Entry
from memories.ranking.index import Index
from memories.ranking.pool import Candidates
from memories.ranking.query import query_to_embed
from memories.ranking.ranker import Hit, rank
from memories.ranking.reading import Excerpt
from memories.ranking.similarity import SimilarityScale, measure_similarity_scale
from memories.ranking.wording import text_to_read

__all__ = [
    "NO_ID",
    "Batch",
    "Candidates",
    "Entry",
    "Excerpt",
    "Hit",
    "Index",
    "SimilarityScale",
    "analyse",
    "measure_similarity_scale",
    "passage_to_embed",
    "query_to_embed",
    "rank",
    "text_to_read",
]
