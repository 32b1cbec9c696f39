"""The ranker's weights: those fitted by benchmarks/fit_ranker.py, and those that are rules."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

# No public data labels trust or importance, so these are set by reasoning and held by tests.
POLICY = {"memory": 1.0, "trust": 4.0, "confidence": 1.5, "importance": 0.8, "recency": 0.3, "decay": 0.7, "exact": 4.0}
SECOND_PLACE = -2.0
"""Added to a result whose message already has a place."""
ALREADY_SHOWN = -4.0
"""Added instead to a memory whose words a better result shows, in their passage."""


@dataclass(frozen=True)
class Weights:
    signals: dict[str, float]
    """Orders the results."""
    calibration: dict[str, float]
    """Gives the log-odds that a result is relevant."""


@cache
def fitted_weights(*, with_vectors: bool) -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_text())["hybrid" if with_vectors else "keywords"])


@cache
def reading_weights() -> dict[str, float]:
    """What a thorough search adds to a result's strength for each unit of the cross-encoder's log-odds."""
    return json.loads(WEIGHTS_FILE.read_text())["reading"]
