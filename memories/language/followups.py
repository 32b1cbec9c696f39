"""Queries that cannot stand alone: follow-ups, which lean on the turns before, and tasks, which imply their topics."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from memories.language.terms import normalise, terms

_NEW_SUBJECT = re.compile(
    r"(?:(?:ok(?:ay)?|so|thanks|great|hmm+)\W+)?(?:(?:and|or|but)\W+)?"
    r"(?:what about|how about|same for|what of|and|or)\W++(?P<english>[^?]{1,60})\W*"
    r"|(?:好的?\W*)?(?:那么?|还有|换成)?\W*(?P<chinese>[^\W呢]{1,12})(?:呢|怎么样|如何)\W*"
    r"|那么?(?P<bare>\w{1,6})\W*"
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|she|he|her|him|his|they|them|their|that|those|there|one)\b|[它他她]|[那这][个里儿边家]"
)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]")
_LONGEST_WORDS, _LONGEST_CHARACTERS, _LONGEST_TURN = 9, 16, 300


@dataclass(frozen=True)
class FollowUp:
    query: str
    subject: frozenset[str]  # the terms of "Hangzhou" in "and Hangzhou?": an answer is about them, not the old subject


def leans_on_context(query: str) -> bool:
    text = normalise(query).strip()
    if len(text) > _LONGEST_TURN:  # A few words can be long ones, and the patterns are not linear.
        return False
    short = len(text.split()) <= _LONGEST_WORDS if text.isascii() else len(text) <= _LONGEST_CHARACTERS
    return short and bool(_NEW_SUBJECT.fullmatch(text) or (_REFERS_BACK.search(text) and not _NAME.search(query)))


def complete(query: str, earlier: Sequence[str]) -> FollowUp | None:
    """`earlier` is what the user said before, the latest first. A chain of follow-ups leads back to one question."""
    question = next((turn for turn in earlier if terms(turn) and not leans_on_context(turn)), None)
    if question is None or not leans_on_context(query):
        return None
    question = question[-_LONGEST_TURN:].strip()
    if found := _NEW_SUBJECT.fullmatch(normalise(query).strip()):
        subject = found["english"] or found["chinese"] or found["bare"]
        # One sentence, so that the ranker weighs the old question and its new subject alike.
        return FollowUp(f"{question.rstrip('?？.。 ')} {subject}?", frozenset(_words(subject)) - set(terms(question)))
    return FollowUp(f"{question} {query}", frozenset())


def _words(text: str) -> list[str]:
    """Terms without the single characters of longer Chinese words, which would match far too much."""
    found = [terms(word) for word in text.split()]
    return [term for each in found for term in each if len(term) > 1 or len(each) == 1]


@cache
def _topics() -> list[tuple[frozenset[str], str]]:
    topics = tomllib.loads(Path(__file__).with_name("associations.toml").read_text(encoding="utf-8"))["topic"]
    return [(frozenset(_words(topic["asked"])), topic["related"]) for topic in topics]


def associations(query: str) -> tuple[str, frozenset[str]]:
    """Words that bear on the query's topic, as text to search for and as terms to recognise."""
    asked = set(terms(query))
    related = " ".join(words for triggers, words in _topics() if triggers & asked)
    return related, frozenset(_words(related))
