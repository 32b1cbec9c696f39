"""Keeps one message, its passages and the memories drawn from it from filling the results."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memories.ranking.entry import NO_ID
from memories.ranking.pool import Pool
from memories.ranking.signals import Shortlist
from memories.ranking.weights import ALREADY_SHOWN, SECOND_PLACE

# A message says more than its memories if it has this many times their terms, and a few besides.
_MORE_TERMS_RATIO = 1.25
_MORE_TERMS = 2


@dataclass(slots=True)
class Place:
    """`shown` and `scored` are places in the shortlist. They differ where a memory stands in for its message."""

    shown: int
    scored: int
    penalty: float = 0.0


def places(pool: Pool, listed: Shortlist, strength: NDArray) -> list[Place]:
    """The results, strongest first."""
    origins, messages = pool.origin[listed.rows].tolist(), pool["message"][listed.rows].tolist()
    is_memory, lengths = pool["is_memory"][listed.rows].tolist(), pool["length"][listed.rows]
    # Among equals, the later comes first.
    order = np.lexsort([-pool["id"][listed.rows], -pool["seconds"][listed.rows], -strength]).tolist()
    groups = defaultdict(list)
    for member in order:
        groups[member if messages[member] == NO_ID else (origins[member], messages[member])].append(member)

    found = []
    for group in groups.values():
        if len(group) == 1:
            found.append(Place(group[0], group[0]))
            continue
        shown = memories = [member for member in group if is_memory[member]]
        passage = next((member for member in group if not is_memory[member]), None)
        if passage is not None and (not memories or _says_more(passage, memories, listed.matched, lengths)):
            shown = [member for member in group if member == passage or is_memory[member]]
        found.append(Place(shown[0], group[0]))
        whole = sum(not is_memory[member] for member in group) == 1
        for at, member in enumerate(shown[1:], start=1):
            found.append(Place(member, member, ALREADY_SHOWN if whole and passage in shown[:at] else SECOND_PLACE))
    return strongest_first(found, strength)


def strongest_first(found: list[Place], strength: NDArray) -> list[Place]:
    values = strength.tolist()
    return sorted(found, key=lambda place: -values[place.scored] - place.penalty)


def _says_more(passage: int, memories: list[int], matched: NDArray[np.bool_], lengths: NDArray) -> bool:
    kept = lengths[memories].sum()
    if lengths[passage] > _MORE_TERMS_RATIO * kept + _MORE_TERMS:
        return True
    return bool(lengths[passage] > kept and (matched[:, passage] & ~matched[:, memories].any(axis=1)).any())
