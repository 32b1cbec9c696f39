"""Every metric is a mean over the checks that it applies to. These functions score one check each."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from evaluation.conversations import Fact

Ranking = Sequence[str | None]  # best first, the message that each result stands for
Scores = Mapping[str, float]

LEVELS = {
    "storage": ("extraction_precision", "extraction_recall", "duplicates"),
    "retrieval": (
        *("hit@1", "hit@5", "hit@10", "recall@5", "recall@10", "mrr@10", "ndcg@5", "ndcg@10"),
        *("freshness", "consistency", "revocability", "false_alarms", "leaks"),
    ),
    "end_to_end": (
        *("hit@context", "answer@context", "context_tokens", "transcript_tokens", "token_ratio"),
        *("accuracy_with_memory", "accuracy_without_memory"),
    ),
}
METRICS = tuple(name for names in LEVELS.values() for name in names)
FAULTS = frozenset({"duplicates", "false_alarms", "leaks"})
COSTS = frozenset({"context_tokens", "transcript_tokens", "token_ratio"})
# A check fails when it has one of the FAULTS, or falls short on one of these.
DUTIES = frozenset(
    {"extraction_precision", "extraction_recall", "hit@5", "recall@10", "freshness", "consistency", "revocability"}
    | {"hit@context", "accuracy_with_memory"}
)
SENTENCE_ENDS = " .,;!?。"  # A label that was typed as "Leeds." means Leeds.


@dataclass(frozen=True)
class Stored:
    """A memory that extraction made."""

    content: str
    value: str = ""
    evidence: frozenset[str] = frozenset()
    negated: bool = False
    active: bool = True


def recall_at(k: int, ranking: Ranking, evidence: Collection[str]) -> float:
    return len(set(evidence).intersection(ranking[:k])) / len(evidence)


def hit_at(k: int, ranking: Ranking, evidence: Collection[str]) -> float:
    return float(recall_at(k, ranking, evidence) > 0)


def reciprocal_rank_at(k: int, ranking: Ranking, evidence: Collection[str]) -> float:
    return next((1 / place for place, each in enumerate(ranking[:k], start=1) if each in evidence), 0.0)


def ndcg_at(k: int, ranking: Ranking, evidence: Collection[str]) -> float:
    """A message that is served twice gains once."""
    places = sorted(ranking.index(each) for each in set(evidence).intersection(ranking[:k]))
    ideal = range(min(k, len(evidence)))
    return sum(1 / math.log2(place + 2) for place in places) / sum(1 / math.log2(place + 2) for place in ideal)


def ranking_scores(ranking: Ranking, evidence: Collection[str]) -> dict[str, float]:
    return {
        **{f"hit@{k}": hit_at(k, ranking, evidence) for k in (1, 5, 10)},
        **{f"recall@{k}": recall_at(k, ranking, evidence) for k in (5, 10)},
        "mrr@10": reciprocal_rank_at(10, ranking, evidence),
        **{f"ndcg@{k}": ndcg_at(k, ranking, evidence) for k in (5, 10)},
    }


def mentions(text: str, phrase: str) -> bool:
    """Whatever the case and width. Port 80 is not in 8080, but Chinese has no spaces to mark a word's ends."""
    phrase = _folded(phrase).rstrip(SENTENCE_ENDS)
    start, end = (_same_kind(character) for character in (phrase[:1], phrase[-1:]))
    return bool(phrase and re.search(f"(?<!{start}){re.escape(phrase)}(?!{end})", _folded(text)))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _same_kind(character: str) -> str:
    spaced = "[0-9a-z\u00c0-\u052f]"
    return spaced if re.fullmatch(spaced, character) else "(?!)"


def serves_any(served: Iterable[str], phrases: Collection[str]) -> bool:
    return any(mentions(text, phrase) for text in served for phrase in phrases)


def freshness(served: Sequence[str], *, found: bool, stale: Collection[str]) -> float:
    """Serving nothing is not fresh: the current value must be found too."""
    return float(found and not serves_any(served, stale))


def flag_scores(metric: str, *, planted: bool, raised: bool) -> dict[str, float]:
    """Flagging everything would find all that was planted, so needless flags are counted too."""
    return {metric if planted else "false_alarms": float(raised)}


def states(memory: Stored, fact: Fact) -> bool:
    grounded = not fact.evidence or not fact.evidence.isdisjoint(memory.evidence)
    return grounded and memory.negated == fact.negated and serves_any([memory.content, memory.value], [fact.value])


def fact_scores(fact: Fact, memories: Iterable[Stored]) -> dict[str, float]:
    return {"extraction_recall": float(any(states(memory, fact) for memory in memories))}


def memory_scores(memories: Sequence[Stored], facts: Sequence[Fact]) -> list[dict[str, float]]:
    """An active memory is a duplicate if earlier ones have its words, or already stand for every fact in it."""
    scores: list[dict[str, float]] = []
    covered: set[Fact] = set()
    worded: set[str] = set()
    for memory in memories:
        stated = {fact for fact in facts if states(memory, fact)}
        scores.append({"extraction_precision": float(bool(stated))})
        if memory.active:
            scores[-1]["duplicates"] = float(_folded(memory.content) in worded or bool(stated and stated <= covered))
            # One fact each: "Likes tea and jam" may be stored once for either value.
            covered.update(sorted(stated - covered, key=lambda fact: not mentions(memory.value, fact.value))[:1])
            worded.add(_folded(memory.content))
    return scores


def token_scores(*, context: int, transcript: int) -> dict[str, float]:
    scores = {"context_tokens": float(context), "transcript_tokens": float(transcript)}
    return scores | ({"token_ratio": context / transcript} if transcript else {})


def failures(scores: Scores) -> list[str]:
    return [name for name, score in scores.items() if (score > 0 if name in FAULTS else name in DUTIES and score < 1)]


def by_metric(checks: Iterable[Scores]) -> dict[str, list[float]]:
    found = defaultdict(list)
    for scores in checks:
        for name, score in scores.items():
            found[name].append(score)
    return {name: found[name] for name in METRICS if name in found}


def summarise(checks: Iterable[Scores]) -> dict[str, float]:
    return {name: _rounded(fmean(scores)) for name, scores in by_metric(checks).items()}


def _rounded(mean: float) -> float:
    """Never onto 0 or 1, or one leak among many probes would pass a gate of none."""
    return min(max(round(mean, 4), 0.0001), 0.9999) if 0 < mean < 1 else round(mean, 4)


def missed_thresholds(figures: Scores, *, least: Scores, most: Scores) -> list[str]:
    """A metric that was not measured misses its threshold, or a gate could pass by checking nothing."""
    return [
        *(f"{name} was not measured" for name in {**least, **most} if name not in figures),
        *(f"{name} is {figures[name]:g}, under {at:g}" for name, at in least.items() if figures.get(name, at) < at),
        *(f"{name} is {figures[name]:g}, over {at:g}" for name, at in most.items() if figures.get(name, at) > at),
    ]
