"""Fits the ranker's weights, and reports figures cross-validated by conversation.

python -m benchmarks.fit_ranker DATA.jsonl [DATA.jsonl ...] [--write] [--ablate]
"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.ranker_data import FOLDS, Search, VectorCache, load_searches
from memories.providers.loading import EmbedderConfig, load_embedder
from memories.ranking import measure_similarity_scale
from memories.ranking.places import Place, places
from memories.ranking.ranker import calibrate, calibration_inputs, weigh
from memories.ranking.signals import SHORTLIST
from memories.ranking.weights import WEIGHTS_FILE, Weights

RIDGE = 1.0
MIN_SCORE = 0.3
UNRELATED_WEIGHT = 3
ABLATIONS = {
    "meaning": ("meaning", "session_meaning", "question_meaning"),
    "context": ("window", "lead_up", "nearby", "session", "session_meaning", "question_keywords", "question_meaning"),
    "speaker": ("speaker",),
    "date": ("date",),
    "second hop": ("second_hop",),
    "priors": ("length", "novelty", "first_person", "tells_time", "answer_type", "only_asks", "opening"),
}


def minimise(derivatives: Callable[[NDArray], tuple[NDArray, NDArray]], size: int) -> NDArray:
    """Newton's method with a ridge and bounded steps. `derivatives` gives a convex loss's gradient and Hessian."""
    weights = np.zeros(size)
    for _ in range(60):
        gradient, hessian = derivatives(weights)
        step = np.linalg.solve(hessian + RIDGE * np.eye(size), gradient + RIDGE * weights)
        weights -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            return weights
    raise RuntimeError("The fit did not converge.")


def fit_signals(searches: Sequence[Search], *, without: Collection[str] = ()) -> dict[str, float]:
    """Minimise a softmax loss that shares each question's target evenly among its evidence."""
    usable = [(search, search.listed) for search in searches if search.listed and search.evidence]
    names = list(usable[0][1].learned)
    signals = np.zeros((len(usable), SHORTLIST, len(names)))
    fixed, target = np.full(signals.shape[:2], -1e3), np.zeros(signals.shape[:2])
    for number, (search, listed) in enumerate(usable):
        count = len(listed.rows)
        signals[number, :count] = np.transpose([listed.learned[name] * (name not in without) for name in names])
        fixed[number, :count] = sum(weigh(listed, dict.fromkeys(names, 0.0)).values())
        messages = search.pool["message"][listed.rows]
        for message in search.evidence.intersection(messages.tolist()):
            target[number, :count] += (messages == message) / (messages == message).sum() / len(search.evidence)
    mass, flat = target.sum(axis=1, keepdims=True), signals.reshape(-1, len(names))

    def derivatives(weights: NDArray) -> tuple[NDArray, NDArray]:
        strength = signals @ weights + fixed
        chance = np.exp(strength - strength.max(axis=1, keepdims=True))
        chance /= chance.sum(axis=1, keepdims=True)
        mean = (chance[:, None] @ signals)[:, 0]
        hessian = (flat * (chance * mass).reshape(-1, 1)).T @ flat - (mean * mass).T @ mean
        return (chance * mass - target).ravel() @ flat, hessian

    return dict(zip(names, minimise(derivatives, len(names)).round(2).tolist(), strict=True))


def order(search: Search, signals: dict[str, float]) -> tuple[NDArray, list[Place], list[bool]]:
    """Each row's strength, the results, and which of them are the first to stand for some evidence."""
    assert search.listed
    strength = np.sum(list(weigh(search.listed, signals).values()), axis=0)
    results = places(search.pool, search.listed, strength)
    messages = search.pool["message"][search.listed.rows[[place.shown for place in results]]].tolist()
    return strength, results, [m in search.evidence and m not in messages[:at] for at, m in enumerate(messages)]


def fit_calibration(searches: Sequence[Search], signals: dict[str, float]) -> dict[str, float]:
    """Logistic regression of evidence against rows that are surely not relevant.

    The unlabelled neighbours of evidence in a whole conversation are often relevant, so they are left out.
    """
    rows, labels = [], []
    for search in searches:
        if search.listed:
            strength, results, relevant = order(search, signals)
            inputs = calibration_inputs(search.listed, strength, results)
            for at, label in enumerate(relevant[: 5 if search.evidence else 2]):
                if label or search.kind != "question":
                    copies = UNRELATED_WEIGHT if search.kind == "unrelated" else 1
                    rows += [{name: values[at] for name, values in inputs.items()}] * copies
                    labels += [label] * copies
    # A question in another language, or in other words, shares no keyword with its answer. The data has few of those.
    reworded = [row | {"coverage": 0} for row, label in zip(rows, labels, strict=True) if label and "meaning" in row]
    table = np.array([list(row.values()) for row in rows + reworded[::4]])
    truth = np.array(labels + [True] * len(reworded[::4]))

    def derivatives(weights: NDArray) -> tuple[NDArray, NDArray]:
        chance = 1 / (1 + np.exp(-table @ weights))
        return (chance - truth) @ table, (table.T * chance * (1 - chance)) @ table

    return dict(zip(rows[0], minimise(derivatives, table.shape[1]).round(2).tolist(), strict=True))


def fit(searches: Sequence[Search], *, without: Collection[str] = ()) -> Weights:
    signals = fit_signals(searches, without=without)
    return Weights(signals, fit_calibration(searches, signals))


def measure(search: Search, weights: Weights) -> dict[str, float]:
    relevant, passing = np.zeros(0, dtype=bool), np.zeros(0, dtype=bool)
    if search.listed:
        strength, results, labels = order(search, weights.signals)
        relevant, passing = np.array(labels), calibrate(search.listed, strength, results, weights) >= MIN_SCORE
    if search.kind == "unrelated":
        return {"unrelated silent": not passing.any()}
    if search.kind == "few_rows":
        return {"few rows hit@1": relevant[:1].any()}
    recall = {f"recall@{k}": relevant[:k].sum() / len(search.evidence) for k in (5, 10)}
    passes = {"hit passes": (relevant & passing)[:5].any()} if relevant[:5].any() else {}
    return {"hit@5": relevant[:5].any(), **recall, **passes}


def report(title: str, searches: Sequence[Search], weights_of_fold: Sequence[Weights]) -> None:
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for search in searches:
        for name, value in measure(search, weights_of_fold[search.fold]).items():
            figures[search.data_set][name].append(value)
    for data_set, columns in figures.items():
        line = "  ".join(f"{name} {np.mean(values):.3f}" for name, values in sorted(columns.items()))
        print(f"{title:20} {data_set:14} {line}", flush=True)


def fit_folds(searches: Sequence[Search], *, without: Collection[str] = ()) -> list[Weights]:
    return [fit([search for search in searches if search.fold != fold], without=without) for fold in range(FOLDS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path, help="JSONL files with a user on each line")
    parser.add_argument("--write", action="store_true", help="replace the ranker's weights")
    parser.add_argument("--ablate", action="store_true", help="also refit without each group of signals")
    parser.add_argument("--memories", action="store_true", help="also score with the built-in extractor's memories")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "memplatform-vectors.sqlite")
    options = parser.parse_args()
    embedder = load_embedder(EmbedderConfig())
    scale = measure_similarity_scale(embed_queries=embedder.embed_queries, embed_passages=embedder.embed_passages)

    def load(vectors: VectorCache | None, *, extract: bool = False) -> list[Search]:
        return [s for path in options.data for s in load_searches(path, vectors=vectors, scale=scale, extract=extract)]

    fitted = {}
    for mode, vectors in (("hybrid", VectorCache(embedder, options.cache)), ("keywords", None)):
        searches = load(vectors)
        folds = fit_folds(searches)
        report(mode, searches, folds)
        if vectors and options.memories:
            report("with memories", load(vectors, extract=True), folds)
        for group, names in ABLATIONS.items() if vectors and options.ablate else ():
            report(f"without {group}", searches, fit_folds(searches, without=names))
        fitted[mode] = vars(fit(searches))
    if options.write:
        WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
