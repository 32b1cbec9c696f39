"""A session's summary only repeats its messages, so it takes a place after them and after the facts."""

from collections.abc import Sequence
from dataclasses import replace

from memories.retrieval.results import MemoryResult, Result

LEAST_RELEVANT_SCORE = 0.3


def is_summary(result: Result) -> bool:
    return isinstance(result, MemoryResult) and result.record.summarises_session


def with_summaries_below(results: Sequence[Result], summaries: Sequence[Result]) -> list[Result]:
    """A relevant summary goes ahead of irrelevant results only. Scores still fall along the list."""
    ordered = sorted(
        [*results, *summaries],
        key=lambda result: (result.match.score < LEAST_RELEVANT_SCORE, is_summary(result), -result.match.score),
    )
    placed: list[Result] = []
    for result in ordered:
        if placed and result.match.score > placed[-1].match.score:
            placed.append(replace(result, match=replace(result.match, score=placed[-1].match.score)))
        else:
            placed.append(result)
    return placed
