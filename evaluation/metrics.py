"""Retrieval metrics. A ranking lists, best first, the message that each result stands for, or None."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean

Ranking = Sequence[str | None]


@dataclass(frozen=True)
class Answer:
    ranking: Ranking
    evidence: Collection[str]
    in_context: Collection[str] | None = None  # the messages that a context for the question stands for


def recall_at(k: int, answer: Answer) -> float:
    """The share of the evidence that is in the top k."""
    evidence = set(answer.evidence)
    return len(evidence.intersection(answer.ranking[:k])) / len(evidence)


def hit_at(k: int, answer: Answer) -> bool:
    """Whether any of the evidence is in the top k."""
    return recall_at(k, answer) > 0


def summarise(answers: Sequence[Answer]) -> dict[str, float]:
    """Each metric's mean over the questions."""
    figures = {
        "hit@5": fmean(hit_at(5, answer) for answer in answers),
        "recall@5": fmean(recall_at(5, answer) for answer in answers),
        "recall@10": fmean(recall_at(10, answer) for answer in answers),
    }
    if held := [not set(each.evidence).isdisjoint(each.in_context) for each in answers if each.in_context is not None]:
        figures["hit@context"] = fmean(held)
    return figures
