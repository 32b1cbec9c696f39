"""The second pass of a thorough search, in which a cross-encoder reads the best results beside the query."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memories.ranking.conversation import Conversation
from memories.ranking.places import Place
from memories.ranking.pool import Pool
from memories.ranking.signals import Shortlist, Signals
from memories.ranking.traits import Trait

DEPTH = 20


@dataclass(frozen=True)
class Excerpt:
    """An entry to be read. `origin` says which of the candidates holds it."""

    origin: int
    id: int
    answers: int | None
    """The passage just before it, if another voice asks something there."""


Read = Callable[[Sequence[Excerpt]], Sequence[float | None]]
"""Gives the log-odds that each excerpt answers the query, or None for one that could not be read."""


def read_best(pool: Pool, listed: Shortlist, results: Sequence[Place], read: Read) -> Signals:
    """Each shortlisted row's lead in log-odds over the worst that was read, and the best lead in its dialogue.

    An answer often lies a few turns from the words that name its subject. Both are 0 for an unread row.
    """
    best, conversation = results[:DEPTH], Conversation(pool)
    answers = conversation.after_other_voice(pool["traits"] & Trait.ASKS.value > 0)
    excerpts = [
        Excerpt(int(pool.origin[row]), int(pool["id"][row]), int(pool["id"][row - 1]) if answers[row] else None)
        for row in listed.rows[[place.shown for place in best]]
    ]
    odds = {place.scored: value for place, value in zip(best, read(excerpts), strict=True) if value is not None}
    lead, in_session = np.zeros((2, len(listed.rows)))
    if odds:
        were_read = list(odds)
        lead[were_read] = np.array(list(odds.values())) - min(odds.values())
        told_in = pool.evidence_rows()[listed.rows[were_read]]
        in_session[were_read] = _best_in_dialogue(conversation, told_in, lead[were_read])
    return {"cross_encoder": lead, "cross_encoder_session": in_session}


def _best_in_dialogue(conversation: Conversation, rows: NDArray[np.intp], values: NDArray) -> NDArray:
    """Beside dialogues, a row outside one is its own context. Otherwise it could never match them."""
    sessions, dialogue = conversation.session[rows], conversation.in_dialogue[rows]
    best = np.where(sessions[:, None] == sessions, values, 0).max(axis=1)
    return np.where(dialogue, best, values * dialogue.any())
