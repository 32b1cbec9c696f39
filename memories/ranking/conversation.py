"""Which rows of a pool were said next to each other."""

import numpy as np
from numpy.typing import NDArray

from memories.ranking.entry import NO_ID
from memories.ranking.pool import Pool


class Conversation:
    """A memory, or a passage without a session, is a session of its own. Values run along their last axis."""

    def __init__(self, pool: Pool) -> None:
        self.alone = pool["is_memory"] | (pool["session"] == NO_ID)
        opens = self.alone | _changes(self.alone) | _changes(pool["session"]) | _changes(pool.origin)
        self.starts = np.flatnonzero(opens)
        self.session = np.cumsum(opens) - 1
        self.place = np.arange(pool.size) - self.starts[self.session]
        # Where voices take turns, neighbours share a subject. One voice's notes in a row often do not.
        # A passage's doubt stands for its role.
        self._turns = (_changes(pool["speaker"]) | _changes(pool["doubt"])) & ~opens
        self.in_dialogue = np.logical_or.reduceat(self._turns, self.starts)[self.session]
        self._together: dict[int, NDArray[np.uint8]] = {}

    def after_other_voice(self, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The rows that take the turn from a marked one."""
        return self._turns & np.roll(marked, 1)

    def around(self, rows: NDArray[np.intp], offsets: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """A line for each offset: the row so many places on (negative: back), and whether it shares the session."""
        others = rows + offsets[:, None]
        inside = np.clip(others, 0, len(self.session) - 1)
        return inside, (inside == others) & (self.session[inside] == self.session[rows])

    def neighbour(self, values: NDArray, offset: int) -> NDArray:
        """The value of the row `offset` places on (negative: back) in the same session, or 0."""
        moved = np.zeros_like(values)
        self._add_neighbour(moved, values, offset)
        return moved

    def window(self, values: NDArray, *, before: int, after: int) -> NDArray:
        """The sum over each row and its neighbours."""
        total = values.copy()
        for offset in (*range(-before, 0), *range(1, after + 1)):
            self._add_neighbour(total, values, offset)
        return total

    def _add_neighbour(self, total: NDArray, values: NDArray, offset: int) -> None:
        distance = abs(offset)
        if distance not in self._together:
            self._together[distance] = (self.place[distance:] >= distance).view(np.uint8)
        if offset < 0:
            total[..., distance:] += values[..., :offset] * self._together[distance]
        else:
            total[..., :-offset] += values[..., offset:] * self._together[distance]


def _changes(values: NDArray) -> NDArray[np.bool_]:
    return np.concatenate([[True], values[1:] != values[:-1]])
