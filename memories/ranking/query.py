"""What ranking reads from a query."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from memories.language.passages import split_passages
from memories.language.terms import normalise, terms
from memories.ranking.analysis import speaker_hash, term_hash
from memories.ranking.periods import Period, periods
from memories.ranking.traits import Trait, is_question, sentences

MOST_TERMS = 96
_FEWEST_FOCUS_TERMS = 3
_BACKGROUND_WEIGHT = 0.3
_FRAME_WEIGHT = 0.05
# Words that shape a question and are not expected in its answer.
_FRAME = frozenset(terms("kind type sort mention many much long often likely ago describe regards according say thing"))
_FRAME |= {"怎么", "么样", "怎", "样", "多少", "谁"}
_WANTS = {
    Trait.TELLS_TIME: re.compile(r"^when\b|\b(?:what|which) (?:year|month|day|date|time)\b|时候|时间|几点|哪天|几号"),
    Trait.TELLS_DURATION: re.compile(r"\bhow (?:long|many (?:years|months|weeks|days|hours))\b|多久|多长时间"),
    Trait.NAMES_SOMETHING: re.compile(r"\b(?:which|where|who|name|called|favou?rite)\b"),
}
_AND = re.compile(r"(?:['’]s)?\s*(?:(?:,\s*)?(?:and|or|&)|[、和与及或]|还是)\s*")
_NAME_LIKE = re.compile(r"[\u4e00-\u9fff]+|[^\W\u4e00-\u9fff]+")


@dataclass(frozen=True)
class Query:
    weights: dict[int, float]
    """Each hashed term, and how much it counts."""
    speakers: list[int]
    """The first speaker that it names, and those listed with that one."""
    speaker_terms: frozenset[int]
    wants: Trait
    periods: list[Period]


def query_to_embed(query: str) -> str:
    """The text whose vector `rank` expects. A query too long for the model is cut to its end, where the request is."""
    query = query.strip()
    passages = split_passages(query[::-1])
    return query[-passages[0][1] :].strip() if len(passages) > 1 else query


def read_query(text: str, *, speakers: Collection[int], today: date) -> Query:
    text = unicodedata.normalize("NFKC", text)
    focus = normalise(_focus(text))
    names = [name for name in _possible_names(focus) if term_hash(name) in speakers]
    # A speaker's name is mostly said by the others, so as a keyword it points the wrong way.
    frame = _FRAME.union(*map(terms, names))
    subjects = _listed_with_first(names, focus)
    weights: dict[int, float] = {}
    for part, weight in ((terms(focus), 1.0), (terms(text)[::-1], _BACKGROUND_WEIGHT)):
        for term in part:
            if len(weights) < MOST_TERMS:
                weights.setdefault(term_hash(term), _FRAME_WEIGHT if term in frame else weight)
    return Query(
        weights=weights,
        speakers=[term_hash(name) for name in subjects],
        speaker_terms=frozenset(term_hash(term) for name in subjects for term in terms(name)[-1:]),
        wants=Trait(sum(trait for trait, pattern in _WANTS.items() if pattern.search(focus))),
        periods=periods(focus, today=today),
    )


def names_speaker(query: str, speaker: str) -> bool:
    return speaker_hash(speaker) in map(term_hash, _possible_names(normalise(query)))


def _focus(text: str) -> str:
    """The last question, with as much before it as makes it stand alone. Text that asks nothing counts whole."""
    parts = sentences(text)
    last = next((place for place in reversed(range(len(parts))) if is_question(parts[place])), None)
    if last is None:
        return text
    first, count = last, len(terms(parts[last]))
    while first and count < _FEWEST_FOCUS_TERMS:
        first -= 1
        count += len(terms(parts[first]))
    return " ".join(parts[first : last + 1])


def _listed_with_first(names: list[str], text: str) -> list[str]:
    """In "What did Ada and Bo see?" both are asked about. In "What did Ada tell Bo?" only Ada is."""
    listed: list[str] = []
    end = text.find(names[0]) if names else 0
    for name in names:
        if listed:
            joined = _AND.match(text, end)
            if not (joined and text.startswith(name, joined.end())):
                break
            end = joined.end()
        listed.append(name)
        end += len(name)
    return listed


def _possible_names(text: str) -> list[str]:
    names = []
    for word in _NAME_LIKE.findall(text):
        if "\u4e00" <= word[0] <= "\u9fff":
            names += [word[at : at + size] for at in range(len(word) - 1) for size in (4, 3, 2)]
        else:
            names.append(word)
    return names
