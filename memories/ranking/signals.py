"""Shortlists a pool's rows for a query, and measures every signal on them. Most signals lie between 0 and 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone

import numpy as np
from numpy.typing import NDArray

from memories.ranking.conversation import Conversation
from memories.ranking.entry import NO_ID
from memories.ranking.keywords import Keywords
from memories.ranking.links import Links
from memories.ranking.periods import Period
from memories.ranking.pool import Pool
from memories.ranking.query import Query, read_query
from memories.ranking.segment import STATED_DOUBT
from memories.ranking.similarity import SimilarityScale
from memories.ranking.traits import Trait

Signals = dict[str, NDArray]

SHORTLIST = 120
# Rough weights, enough to choose the shortlist and the seeds of the second hop.
_ROUGH = {"keywords": 3, "meaning": 3, "speaker": 2, "date": 3, "window": 2, "question_keywords": 1}
_SECONDS_A_DAY = 86_400
_DAYS_TO_TELL = 7
_RECENT_DAYS = 180
_MOST_HALF_LIVES = 8
_LONG_TERMS = 60
_FEW_ROWS = 20
# In a dialogue the neighbours already link a row to its subject, and shared words are mostly echoes.
_DIALOGUE_HOP = 0.25
# With ten times the rows, the closest of them comes this much closer to an unrelated query by chance.
_CHANCE_MEANING = 0.15
# A memory without a message is as telling as a typical message that answers a question.
_LONE_MEMORY = {"length": 0.8, "novelty": 0.3, "first_person": 1.0}
_FADING = (*_LONE_MEMORY, "names_something", "overlap")


@dataclass(frozen=True)
class Shortlist:
    """Each array has a value for each of `rows`."""

    rows: NDArray[np.intp]
    learned: Signals
    """The signals whose weights are fitted."""
    policy: Signals
    """The signals whose weights are rules."""
    evidence: Signals
    """How well a row matches in absolute terms, for calibration."""
    matched: NDArray[np.bool_]
    """A line for each query term: the rows that hold it."""


def shortlist(
    pool: Pool, *, text: str, vector: NDArray | None, scale: SimilarityScale, now: datetime, size: int = SHORTLIST
) -> Shortlist | None:
    """None if no row can be a result. "meaning" is among the signals only if vectors were compared."""
    query = read_query(text, speakers=pool.speakers(), today=_today(pool, now))
    keywords, conversation, told_in = Keywords(pool, query), Conversation(pool), pool.evidence_rows()
    found = keywords.bm25 > 0
    wide = {"keywords": keywords.relative, "speaker": _spoke(pool, query, keywords)}
    if vector is not None and pool["has_vector"].any():
        found |= pool["has_vector"]
        wide["meaning"] = _meaning(pool, keywords, vector, scale)
    if not found.any():
        return None
    wide["date"] = _in_periods(pool["day"], query.periods)
    context = _context(pool, conversation, keywords, wide.get("meaning"))
    wide |= {name: context.pop(name)[told_in] for name in _ROUGH if name in context}

    rough = sum(weight * wide[name] for name, weight in _ROUGH.items() if name in wide) - pool["doubt"]
    rows = np.flatnonzero(found)
    if len(rows) > size:
        # Among equals the latest stay.
        rows = np.sort(rows[np.argpartition(-(rough + 1e-3 * _recency(pool, now))[rows], size)[:size]])
    links = Links(pool, np.union1d(rows, told_in[rows]))
    learned = {name: values[rows] for name, values in wide.items()}
    learned |= {name: values[told_in[rows]] for name, values in context.items()}
    learned |= keywords.borrowed(conversation, told_in[rows])
    learned["rare_keywords"] = np.minimum(keywords.bm25[rows] / 10, 4)
    learned["second_hop"] = links.second_hop(rows, rough[rows], query_terms=keywords.terms, told_in=told_in)
    learned["second_hop"] *= np.where(conversation.in_dialogue[told_in[rows]], _DIALOGUE_HOP, 1)
    learned |= _priors(pool, query, rows, told_in[rows], links.novelty())
    evidence = {"coverage": keywords.coverage(rows), "date": learned["date"]}
    learned["all_keywords"] = evidence["coverage"] ** 2 * ~learned["only_asks"]
    learned["dated_event"] = learned["date"] * learned["tells_time"]
    if "meaning" in learned:
        learned["overlap"] = keywords.overlap(wide["meaning"], rows)
    learned |= _among_few_rows(learned, pool.size)
    if "meaning" in learned:
        evidence["meaning"] = learned["meaning"] - _CHANCE_MEANING * np.log10(np.clip(pool.size, 10, 1000))
    policy = _policy(pool, keywords, rows, told_in[rows], now)
    if query.speakers:
        # Every short fact about a person is close in meaning to a question that names them, so only words show a match.
        policy["memory"] *= np.where(told_in[rows] == rows, 1, evidence["coverage"])
    policy["trust"] = _trust(pool["doubt"][rows], learned, evidence["coverage"])
    return Shortlist(rows, learned, policy, evidence, keywords.counts[:, rows] > 0)


def _today(pool: Pool, now: datetime) -> date:
    """The date where the user last spoke."""
    offset = int(pool["utc_offset"][pool["seconds"].argmax()])
    return now.astimezone(timezone(timedelta(seconds=offset))).date()


def _meaning(pool: Pool, keywords: Keywords, vector: NDArray, scale: SimilarityScale) -> NDArray:
    cosines = pool.similarities(np.asarray(vector, dtype=np.float32))
    meaning = (cosines - scale.unrelated) / (scale.related - scale.unrelated)
    # An entry that waits for its vector is taken to be as close as its keywords suggest.
    waiting = np.flatnonzero(~pool["has_vector"])
    meaning[waiting] = 1.2 * np.sqrt(keywords.coverage(waiting))
    return meaning


def _spoke(pool: Pool, query: Query, keywords: Keywords) -> NDArray:
    """Rows by a speaker whom the query is about, and rows by nobody in particular that name such a speaker."""
    if not query.speakers:
        return np.zeros(pool.size, dtype=np.float32)
    mentions = keywords.counts[[term in query.speaker_terms for term in keywords.terms.tolist()]].any(axis=0)
    spoke = np.any([pool["speaker"] == speaker for speaker in query.speakers], axis=0)
    return (spoke | mentions & (pool["speaker"] == 0)).astype(np.float32)


def _in_periods(days: NDArray, periods: Sequence[Period]) -> NDArray:
    """1 inside a period, and fading after it, since people tell of a thing in the days that follow."""
    late = np.full(len(days), np.inf, dtype=np.float32)
    for first, last in set(periods):
        np.minimum(late, np.maximum(days - last, 0), out=late, where=days >= first)
    return np.exp(-late / _DAYS_TO_TELL)


def _context(pool: Pool, conversation: Conversation, keywords: Keywords, meaning: NDArray | None) -> Signals:
    dialogue = conversation.in_dialogue
    # Beside dialogues, a row outside one is its own context. Otherwise it could never match them.
    stand_in = ~dialogue & dialogue.any()

    def in_dialogue(values: NDArray, own: NDArray | float = 0) -> NDArray:
        return values * dialogue + own * stand_in

    asks = _has(pool["traits"], Trait.ASKS)
    context = {
        "window": in_dialogue(keywords.in_window(conversation, before=2, after=2), keywords.relative),
        "lead_up": in_dialogue(keywords.in_window(conversation, before=4, after=0), keywords.relative),
        "reaction": in_dialogue(conversation.neighbour(keywords.relative, -1)),
        "asks_back": in_dialogue(asks),
        "session": keywords.in_session(conversation),
        "question_keywords": in_dialogue(conversation.neighbour(keywords.asked(), -1)),
        "opening": in_dialogue(conversation.place < 2, 0.5),
    }
    if meaning is not None:
        standout = _standout(meaning)
        best_in_session = np.maximum.reduceat(standout, conversation.starts)[conversation.session]
        context["session_meaning"] = in_dialogue(best_in_session, standout)
        context["question_meaning"] = in_dialogue(conversation.neighbour(standout * asks, -1))
        context["reply_meaning"] = in_dialogue(conversation.neighbour(standout, 1))
    return context


def _standout(meaning: NDArray) -> NDArray:
    """From 0 for a row no closer to the query than the usual one, to 1 for the closest."""
    usual = min(float(meaning.mean()), 0.7)
    return np.maximum(meaning - usual, 0) / max(float(meaning.max()) - usual, 0.5)


def _priors(pool: Pool, query: Query, rows: NDArray, told_in: NDArray, novelty: NDArray) -> Signals:
    """How much a row tends to tell, whatever is asked. A memory is judged by its message."""
    traits = pool["traits"][rows] | pool["traits"][told_in]
    priors = {
        "length": np.log1p(np.minimum(pool["length"][told_in], _LONG_TERMS)) / np.log1p(_LONG_TERMS),
        "novelty": novelty[told_in],
        "first_person": _has(traits, Trait.FIRST_PERSON),
    }
    lone = pool["is_memory"][told_in]
    return {name: np.where(lone, _LONE_MEMORY[name], values) for name, values in priors.items()} | {
        "tells_time": _has(traits, Trait.TELLS_TIME),
        "names_something": _has(traits, Trait.NAMES_SOMETHING),
        "answer_type": _has(traits, query.wants),
        "only_asks": _has(pool["traits"][rows], Trait.ONLY_ASKS) & ~pool["is_memory"][rows],
    }


def _among_few_rows(learned: Signals, rows: int) -> Signals:
    """Among a few rows every word is new, so what tells news from chatter would only drown the match.
    Every word is rare too, so a second hop says little about a row that the query reaches by itself.

    Nor has the shortlist left out unrelated rows, so the right type of answer counts in full only in a row that
    matches at least half as well as the best.
    """
    fade = rows / (rows + _FEW_ROWS)
    match = learned["keywords"] + np.maximum(learned.get("meaning", 0), 0) + 0.01
    related = np.minimum(2 * match / match.max(), 1)
    faded = {name: fade * learned[name] for name in _FADING if name in learned}
    faded["second_hop"] = learned["second_hop"] * np.where(learned["keywords"] > 0, fade, 1)
    return faded | {"answer_type": learned["answer_type"] * (fade + (1 - fade) * related)}


def _policy(pool: Pool, keywords: Keywords, rows: NDArray, told_in: NDArray, now: datetime) -> Signals:
    is_memory, half_life = pool["is_memory"][rows], pool["half_life_days"][rows]
    # A memory that leaves out the words asked for must not push aside the message that has them.
    coverage = keywords.coverage(rows)
    in_message = np.maximum(keywords.coverage(told_in), _best_passage(pool, rows, coverage))
    keeps_the_point = (coverage + 0.01) / (in_message + 0.01)
    half_lives = _age_in_days(pool, now)[rows] / np.where(half_life > 0, half_life, np.inf)
    return {
        "memory": is_memory * np.minimum(keeps_the_point, 1) ** 2,
        "confidence": is_memory * (pool["confidence"][rows] - 0.8),
        "importance": is_memory * (pool["importance"][rows] - 0.5),
        "recency": _recency(pool, now)[rows],
        "decay": -np.minimum(half_lives, _MOST_HALF_LIVES),
        "exact": np.maximum(4 * keywords.sameness(rows) - 3, 0),
    }


def _best_passage(pool: Pool, rows: NDArray, values: NDArray) -> NDArray:
    """For each row, the highest value among those of `rows` that are passages of its message."""
    messages, places = np.unique(pool["message"][rows], return_inverse=True)
    best = np.zeros(len(messages))
    np.maximum.at(best, places, values * ~pool["is_memory"][rows])
    return np.where(messages == NO_ID, 0, best)[places]


def _trust(doubt: NDArray, learned: Signals, coverage: NDArray) -> NDArray:
    """Doubt counts in full only against a stated fact that matches about as well. Unrelated facts outrank nothing."""
    match = coverage + np.maximum(learned.get("meaning", 0), 0) + 0.01
    rival = match.max(where=(doubt <= STATED_DOUBT) & ~learned["only_asks"], initial=0)
    contested = np.clip(2 * rival / match - 0.4, 0.2, 1)
    return -doubt * np.where(doubt <= STATED_DOUBT, 1, contested)


def _has(traits: NDArray, trait: Trait) -> NDArray[np.bool_]:
    return traits & trait.value > 0


def _age_in_days(pool: Pool, now: datetime) -> NDArray:
    return np.maximum(now.timestamp() - pool["seconds"], 0) / _SECONDS_A_DAY


def _recency(pool: Pool, now: datetime) -> NDArray:
    return _RECENT_DAYS / (_RECENT_DAYS + _age_in_days(pool, now))
