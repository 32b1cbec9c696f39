"""Fits the ranker's weights, and reports figures cross-validated by conversation.

python -m benchmarks.fit_ranker DATA.jsonl [DATA.jsonl ...] [--write] [--ablate] [--memories] [--thorough]
"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.ranker_data import FOLDS, ReadingCache, Search, VectorCache, load_searches
from memories.providers import DEFAULT_RERANKER
from memories.providers.loading import EmbedderConfig, load_embedder
from memories.providers.reranker import load_reranker
from memories.ranking import measure_similarity_scale
from memories.ranking.places import Place, places, strongest_first
from memories.ranking.ranker import calibrate, calibration_inputs, weigh
from memories.ranking.reading import DEPTH, read_best
from memories.ranking.signals import SHORTLIST
from memories.ranking.weights import WEIGHTS_FILE, Weights, reading_weights

RIDGE = 1.0
MIN_SCORE = 0.3
UNRELATED_WEIGHT = 3
ABLATIONS = {
    "meaning": ("meaning", "session_meaning", "question_meaning", "reply_meaning", "overlap"),
    "context": (
        "window",
        "lead_up",
        "nearby",
        "earlier",
        "session",
        "session_meaning",
        "question_keywords",
        "question_meaning",
        "window_coverage",
        "reaction",
        "reply_meaning",
    ),
    "speaker": ("speaker",),
    "date": ("date", "dated_event"),
    "second hop": ("second_hop",),
    "priors": (
        "length",
        "novelty",
        "first_person",
        "tells_time",
        "answer_type",
        "only_asks",
        "opening",
        "asks_back",
        "names_something",
    ),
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
    signals = np.zeros((len(usable), SHORTLIST, len(names)), dtype=np.float32)
    fixed, target = np.full(signals.shape[:2], -1e3), np.zeros(signals.shape[:2])
    for number, (search, listed) in enumerate(usable):
        count = len(listed.rows)
        signals[number, :count] = np.transpose([listed.learned[name] * (name not in without) for name in names])
        fixed[number, :count] = sum(weigh(listed, dict.fromkeys(names, 0.0)).values())
        messages = search.pool["message"][listed.rows]
        for message in search.evidence.intersection(messages.tolist()):
            target[number, :count] += (messages == message) / (messages == message).sum() / len(search.evidence)
    return dict(zip(names, fit_softmax(signals, fixed, target).round(2).tolist(), strict=True))


def fit_softmax(signals: NDArray, fixed: NDArray, target: NDArray) -> NDArray:
    """The axes are searches, rows and signals. `fixed` is the strength that a row has whatever the weights."""
    mass, flat = target.sum(axis=1, keepdims=True), signals.reshape(-1, signals.shape[2])

    def derivatives(weights: NDArray) -> tuple[NDArray, NDArray]:
        strength = signals @ weights.astype(signals.dtype) + fixed
        chance = np.exp(strength - strength.max(axis=1, keepdims=True))
        chance /= chance.sum(axis=1, keepdims=True)
        mean = (chance.astype(signals.dtype)[:, None] @ signals)[:, 0]
        share = (chance * mass).astype(signals.dtype)
        hessian = (flat * share.reshape(-1, 1)).T @ flat - (mean * mass).T @ mean
        return (share - target).astype(signals.dtype).ravel() @ flat, hessian

    return minimise(derivatives, signals.shape[2])


def order(
    search: Search, signals: dict[str, float], lift: NDArray | float = 0
) -> tuple[NDArray, list[Place], list[bool]]:
    """Each row's strength, the results, and which of them are the first to stand for some evidence.

    `lift` is the cross-encoder's part.
    """
    assert search.listed
    strength = np.sum(list(weigh(search.listed, signals).values()), axis=0)
    results = strongest_first(places(search.pool, search.listed, strength), strength + lift)
    messages = search.pool["message"][search.listed.rows[[place.shown for place in results]]].tolist()
    return strength + lift, results, [m in search.evidence and m not in messages[:at] for at, m in enumerate(messages)]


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


def measure(search: Search, weights: Weights, lift: NDArray | float = 0) -> dict[str, float]:
    relevant, passing = np.zeros(0, dtype=bool), np.zeros(0, dtype=bool)
    if search.listed:
        strength, results, labels = order(search, weights.signals, lift)
        relevant, passing = np.array(labels), calibrate(search.listed, strength, results, weights) >= MIN_SCORE
    if search.kind == "unrelated":
        return {"unrelated silent": not passing.any()}
    if search.kind == "few_rows":
        return {"few rows hit@1": bool(relevant[:1].any())}
    recall = {f"recall@{k}": relevant[:k].sum() / len(search.evidence) for k in (5, 10)}
    passes = {"hit passes": (relevant & passing)[:5].any()} if relevant[:5].any() else {}
    return {"hit@5": relevant[:5].any(), **recall, **passes}


def report(
    title: str, searches: Sequence[Search], weights_of_fold: Sequence[Weights], lifts: Sequence[NDArray] = ()
) -> None:
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number, search in enumerate(searches):
        for name, value in measure(search, weights_of_fold[search.fold], lifts[number] if lifts else 0).items():
            figures[search.data_set][name].append(value)
    for data_set, columns in figures.items():
        line = "  ".join(f"{name} {np.mean(values):.3f}" for name, values in sorted(columns.items()))
        print(f"{title:20} {data_set:14} {line}", flush=True)


def fit_folds(searches: Sequence[Search], *, without: Collection[str] = ()) -> list[Weights]:
    return [fit([search for search in searches if search.fold != fold], without=without) for fold in range(FOLDS)]


def fit_reading(
    searches: Sequence[Search], folds: Sequence[Weights], readings: ReadingCache, *, with_memories: Sequence[Search]
) -> dict[str, float]:
    """Report thorough searches out of fold, and return the cross-encoder's weights beside a strength that counts 1."""

    def leads_of(search: Search) -> NDArray:
        assert search.listed
        results = order(search, folds[search.fold].signals)[1]
        read = read_best(search.pool, search.listed, results, partial(readings.read, search))
        return np.transpose([read[name] for name in reading_weights()])

    asked = [search for search in searches if search.kind != "few_rows" and search.listed]
    signals, leads = np.zeros((len(asked), DEPTH, 1 + len(reading_weights()))), [leads_of(search) for search in asked]
    fixed, target = np.full(signals.shape[:2], -1e3), np.zeros(signals.shape[:2])
    for number, search in enumerate(asked):
        strength, results, relevant = order(search, folds[search.fold].signals)
        for at, place in enumerate(results[:DEPTH]):
            signals[number, at] = strength[place.scored] + place.penalty, *leads[number][place.scored]
            fixed[number, at], target[number, at] = 0, relevant[at] / max(len(search.evidence), 1)

    def fitted(*, without_fold: int | None) -> NDArray:
        kept = np.array([search.fold != without_fold for search in asked])
        weights = fit_softmax(signals[kept], fixed[kept], target[kept])
        return (weights[1:] / weights[0]).round(2)

    of_fold = [fitted(without_fold=fold) for fold in range(FOLDS)]
    report("thorough", asked, folds, [lead @ of_fold[s.fold] for s, lead in zip(asked, leads, strict=True)])
    questions = [search for search in with_memories if search.kind == "question" and search.listed]
    report("thorough, memories", questions, folds, [leads_of(search) @ of_fold[search.fold] for search in questions])
    return dict(zip(reading_weights(), fitted(without_fold=None).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path, help="JSONL files with a user on each line")
    parser.add_argument("--write", action="store_true", help="replace the ranker's weights")
    parser.add_argument("--ablate", action="store_true", help="also refit without each group of signals")
    parser.add_argument("--memories", action="store_true", help="also score with the built-in extractor's memories")
    parser.add_argument("--thorough", action="store_true", help="also fit the cross-encoder's weights (slow)")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()), help="a folder for model outputs")
    options = parser.parse_args()
    embedder = load_embedder(EmbedderConfig())
    scale = measure_similarity_scale(embed_queries=embedder.embed_queries, embed_passages=embedder.embed_passages)

    def load(vectors: VectorCache | None, *, extract: bool = False) -> list[Search]:
        return [s for path in options.data for s in load_searches(path, vectors=vectors, scale=scale, extract=extract)]

    fitted = json.loads(WEIGHTS_FILE.read_text())
    cached_vectors = VectorCache(embedder, options.cache / "memplatform-vectors.sqlite")
    for mode, vectors in (("hybrid", cached_vectors), ("keywords", None)):
        searches = load(vectors)
        folds = fit_folds(searches)
        report(mode, searches, folds)
        with_memories = load(vectors, extract=True) if vectors and options.memories else []
        report("with memories", with_memories, folds)
        if vectors and options.thorough:
            reranker = load_reranker(model=DEFAULT_RERANKER, cache_dir=EmbedderConfig.cache_dir)
            readings = ReadingCache(reranker, options.cache / "memplatform-readings.sqlite")
            fitted["reading"] = fit_reading(searches, folds, readings, with_memories=with_memories)
        for group, names in ABLATIONS.items() if vectors and options.ablate else ():
            report(f"without {group}", searches, fit_folds(searches, without=names))
        fitted[mode] = vars(fit(searches))
    if options.write:
        WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
