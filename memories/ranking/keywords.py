"""BM25 of a query against rows, windows of rows and sessions."""

import numpy as np
from numpy.typing import NDArray

from memories.ranking.analysis import COUNT_MASK, ONLY_ASKED
from memories.ranking.conversation import Conversation
from memories.ranking.pool import Pool
from memories.ranking.query import Query

_K1 = 1.2
# Rarity is judged as if a few more rows existed, or among three rows no word would be rare.
_UNSEEN_ROWS = 20
# Scores are relative to the best row's, unless even that holds less than this share of the query.
_FULL_MATCH_SHARE = 0.3
_OFFSETS = np.arange(-10, 4)
# The share of a term that a row borrows from the row at each offset. What follows counts as one step further away.
_NEARBY = np.where(_OFFSETS < -3, 0, 0.6 ** (np.abs(_OFFSETS) + (_OFFSETS > 0))).astype(np.float32)[:, None]
_EARLIER = np.where(_OFFSETS > 0, 0, 0.88 ** np.abs(_OFFSETS)).astype(np.float32)[:, None]
_WINDOW = (_OFFSETS >= -2) & (_OFFSETS <= 1)
# Context costs many passes over each term's line, so only the query's most telling terms get it.
_CONTEXT_TERMS = 12
# A term's few holders may be close to the query by chance, so they are judged as if two usual rows held it too.
_USUAL_HOLDERS = 2
_MOST_CLOSENESS = 0.5


def rarity(holders: NDArray, rows: int) -> NDArray[np.float32]:
    """Inverse document frequency."""
    return np.log((rows + _UNSEEN_ROWS + 1) / (holders + 0.5)).astype(np.float32)


class Keywords:
    """Matrices have a line for each query term that the pool holds, most telling first, and a column for each row."""

    def __init__(self, pool: Pool, query: Query) -> None:
        terms = np.array(list(query.weights), dtype=np.uint32)
        weights = np.array(list(query.weights.values()), dtype=np.float32)
        weights /= weights.max(initial=1e-6)
        usage = pool.term_usage(terms.tolist())
        holders = np.array([np.count_nonzero(line) for line in usage], dtype=np.int64)
        worth = weights * rarity(np.maximum(holders, 1), pool.size)
        held = np.flatnonzero(holders)
        held = held[np.argsort(-worth[held], kind="stable")]
        self.terms, self._weights, self._worth, usage = terms[held], weights[held], worth[held], usage[held]
        self._query_terms, self._query_worth = len(terms), max(float(worth.sum()), 1e-6)
        self._lengths = pool["length"]
        self.counts = usage & COUNT_MASK
        self._only_asked = usage >= ONLY_ASKED
        self._saturated = _saturate(self.counts, self._lengths)
        self.bm25 = self._worth @ self._saturated
        self._best = max(float(self.bm25.max()), _FULL_MATCH_SHARE * self._query_worth)
        self.relative = self.bm25 / self._best

    def coverage(self, rows: NDArray[np.intp]) -> NDArray:
        """The share of the query, by rarity, that each of the rows holds."""
        return self._worth @ (self.counts[:, rows] > 0) / self._query_worth

    def overlap(self, meaning: NDArray, rows: NDArray[np.intp]) -> NDArray:
        """The part of `relative` that `meaning` already counts: that of terms whose rows are all close to the query.

        A vector catches a query's topic and misses its details, so the keywords for the details are worth more.
        """
        above_usual = (meaning - meaning.mean()).astype(np.float32)
        closeness = self._saturated @ above_usual / (self._saturated.sum(axis=1) + _USUAL_HOLDERS)
        return (self._worth * np.clip(closeness / _MOST_CLOSENESS, 0, 1)) @ self._saturated[:, rows] / self._best

    def sameness(self, rows: NDArray[np.intp]) -> NDArray:
        """1 where a row states the query's terms and no others, down to 0 where it states none of them."""
        stated = self.counts[:, rows] * ~self._only_asked[:, rows]
        shared = np.count_nonzero(stated, axis=0) / max(self._query_terms, 1)
        return shared * stated.sum(axis=0) / np.maximum(self._lengths[rows], 1)

    def asked(self) -> NDArray:
        """The part of `relative` that comes from a row's questions."""
        return self._worth @ (self._saturated * self._only_asked) / self._best

    def in_window(self, conversation: Conversation, *, before: int, after: int) -> NDArray:
        counts = conversation.window(self.counts[:_CONTEXT_TERMS], before=before, after=after)
        lengths = conversation.window(self._lengths, before=before, after=after)
        scores = self._worth[:_CONTEXT_TERMS] @ _saturate(counts, lengths, typical=~conversation.alone)
        return self._scaled(scores, conversation.alone)

    def borrowed(self, conversation: Conversation, rows: NDArray[np.intp]) -> dict[str, NDArray]:
        """What each of the rows gains from the query terms that it lacks and the rows around it have.

        A dialogue names its subject once, and then says "it" for many turns.
        """
        worth, dialogue = self._worth[:_CONTEXT_TERMS], conversation.in_dialogue[rows]
        others, together = conversation.around(rows, _OFFSETS)
        own = self._saturated[:_CONTEXT_TERMS].take(rows, axis=1)
        around = self._saturated[:_CONTEXT_TERMS].take(others, axis=1) * together
        held = np.where(dialogue, around[:, _WINDOW].max(axis=1), own) > 0
        return {
            "nearby": worth @ ((around * _NEARBY).max(axis=1) - own) / self._best,
            "earlier": worth @ ((around * _EARLIER).max(axis=1) - own) / self._best * dialogue,
            "window_coverage": worth @ held.astype(np.float32) / self._query_worth,
        }

    def in_session(self, conversation: Conversation) -> NDArray:
        real = ~conversation.alone[conversation.starts]
        counts = np.add.reduceat(self.counts[:_CONTEXT_TERMS].astype(np.float32), conversation.starts, axis=1) * real
        lengths = np.add.reduceat(self._lengths, conversation.starts)
        worth = self._weights[:_CONTEXT_TERMS] * np.log((real.sum() + 1) / (np.count_nonzero(counts, axis=1) + 0.5))
        scores = worth @ _saturate(counts, lengths, typical=real, b=0.75)
        return self._scaled(scores[conversation.session], conversation.alone)

    def _scaled(self, scores: NDArray, alone: NDArray[np.bool_]) -> NDArray:
        """Bring the best score level with the best passage's own. A row that stands alone is its own context."""
        best = max(float(scores.max(where=~alone, initial=0)), 1e-6)
        return np.where(alone, self.relative, scores * (self.relative.max(where=~alone, initial=0) / best))


def _saturate(counts: NDArray, lengths: NDArray, *, typical: NDArray | None = None, b: float = 0.5) -> NDArray:
    usual = lengths if typical is None or not typical.any() else lengths[typical]
    damping = _K1 * (1 - b + b * lengths / max(float(usual.mean()), 1))
    counts = counts.astype(np.float32)
    return counts * (_K1 + 1) / (counts + damping)
