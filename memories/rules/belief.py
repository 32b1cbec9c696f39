"""How confidence and importance move."""

from datetime import timedelta

STARTING_CONFIDENCE = {"system": 0.95, "user": 0.8, "tool": 0.7, "inferred": 0.5}
CONFIRMED_CONFIDENCE = 0.95
FADED_IMPORTANCE = 0.1


def corroborated(confidence: float, *, by: float) -> float:
    """Each new saying closes part of the remaining doubt, and a doubtful saying closes less."""
    return round(confidence + (1 - confidence) * by / 3, 6)


def after_feedback(confidence: float, *, helpful: bool) -> float:
    return round(confidence + (1 - confidence) / 10 if helpful else confidence / 2, 6)


def reinforced(importance: float, *, uses: int) -> float:
    """Use makes a memory matter more. It is no evidence that the memory is true, so confidence stays."""
    return round(1 - (1 - importance) * 0.97**uses, 6)


def decayed(weight: float, *, elapsed: timedelta, half_life: timedelta) -> float:
    return round(weight * 0.5 ** (elapsed / half_life), 6)


def decay_step(half_life: timedelta) -> timedelta:
    """Rewriting a row for less than a few per cent is not worth it."""
    return half_life / 20
