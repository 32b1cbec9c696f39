"""How confidence and importance move."""

STARTING_CONFIDENCE = {"system": 0.95, "user": 0.8, "tool": 0.7, "inferred": 0.5}
CONFIRMED_CONFIDENCE = 0.95


def corroborated(confidence: float, *, by: float) -> float:
    """Each new saying closes part of the remaining doubt, and a doubtful saying closes less."""
    return round(confidence + (1 - confidence) * by / 3, 6)
