"""What kind of thing a text says, in English or Chinese. Text comes in NFKC, with its case kept."""

import re
from enum import IntFlag


class Trait(IntFlag):
    FIRST_PERSON = 1
    ASKS = 2
    ONLY_ASKS = 4
    TELLS_TIME = 8
    TELLS_DURATION = 16
    NAMES_SOMETHING = 32


_SENTENCE = re.compile(r"[^\s.!?。;].*?(?:[!?。;]+|(?<!\.)\.++(?=\s)|$)", re.MULTILINE)
_QUESTION = re.compile(
    r"\?\W*$|(?:吗|是不是|有没有)(?!.*,).*$"
    r"|^(?:(?:what|where|when|who|why|how|which) (?:is|are|was|were|do|does|did|can|should)"
    r"|(?:do|does|did|am|is|are|can|could|should) (?:i|you|we|my))\b[^.!]*$"
    r"|(?:什么|多少|哪里|哪儿|怎么样|是谁)[呢啊呀]?$",
    re.IGNORECASE,
)
_UNIT = r"(?:minute|hour|day|night|week|weekend|month|year|decade)s?"
_NUMBER = r"(?:\d+|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|dozen)"
_PATTERNS = {
    Trait.FIRST_PERSON: r"\b(?:i|my|me|we|our)\b|我",
    Trait.TELLS_TIME: (
        r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|the other day|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
        rf"|(?:last|next|this|past) (?:{_UNIT}|spring|summer|autumn|fall|winter|morning|mon|tues?|wed|thu|fri|sat|sun)"
        r"|january|february|april|june|july|august|september|october|november|december|(?:in|on) (?:march|may)"
        r"|(?:19|20)\d\d|\d+ ?[ap]m|\d+:\d\d)\b"
        r"|[昨今明前后][天晚早年]|去年|[上下这本]个?(?:周|月|星期|礼拜)|(?:周|星期)[一二三四五六日天末]"
        r"|[\d一二三四五六七八九十两][月号点]|[天周月年]前"
    ),
    Trait.TELLS_DURATION: (
        rf"\b(?:(?:{_NUMBER}|a|one|few|couple of|for) {_UNIT}|since i)\b"
        r"|[\d一二两三四五六七八九十半几](?:个?(?:年|天|周|小时|分钟)|个月)"
    ),
}
_COMPILED = {trait: re.compile(pattern, re.ASCII) for trait, pattern in _PATTERNS.items()}
_NAME = re.compile(r"\b[a-z]{2,} [A-Z][a-z]|[\"“《「]\w")


def sentences(text: str) -> list[str]:
    return _SENTENCE.findall(text)


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence[-300:]))


def traits_of(statements: list[str], questions: list[str]) -> Trait:
    stated = " ".join(statements)
    lowered = stated.lower()
    found = Trait(sum(trait for trait, pattern in _COMPILED.items() if pattern.search(lowered)))
    if _NAME.search(stated):
        found |= Trait.NAMES_SOMETHING
    if questions:
        found |= Trait.ASKS if statements else Trait.ASKS | Trait.ONLY_ASKS
    return found
