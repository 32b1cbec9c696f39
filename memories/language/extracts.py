"""Picks the sentences of a conversation that a summary should keep: names, numbers, decisions and open questions."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memories.language.echoes import blank_recalled
from memories.language.passages import split_passages
from memories.language.terms import terms
from memories.language.tool_output import is_tool_error

CHARACTERS_READ = 4000
SENTENCES_KEPT = {"user": 3, "assistant": 2, "tool": 1}
VOICE_WEIGHTS = {"user": 1.0, "assistant": 0.6, "tool": 0.4}
TERMS_OF_A_FULL_SENTENCE = 8
QUESTION_WEIGHT, UNANSWERED_WEIGHT = 0.1, 0.8

_SENTENCE = re.compile(
    r"[^\s.!?。！？](?:[^.!?。！？\n]|\.(?=\S)|(?:(?<=\b[DM]r)|(?<=\bMrs)|(?<=\bMs))\.)*[.!?。！？]*"
)
_QUESTION = re.compile(r"[?？]$|[吗呢]。?$")
_PLEASANTRY = re.compile(
    r"\b(?:hi|hello|hey|thanks?|thank you|ok(?:ay)?|sure|great|cool|nice|wow|good|awesome|bye|goodbye|please|welcome"
    r"|got it|sounds|noted|understood|no problem|anything else|how can i help|glad|happy to help|you there|a lot)\b"
    r"|[你您]好|谢谢|多谢|好的|好吧|嗯|哦|哈|再见|不客气|没问题|明白|收到|知道了|太好了|还有什么|可以帮",
    re.IGNORECASE,
)
_CUES = (
    # A decision or a constraint.
    (
        1.2,
        r"(?i)\b(?:decid\w+|decision|agreed?|chose|settled on|go(?:ing)? with|let['’]s|(?:we|i)(?: will|['’]ll)|booked"
        r"|confirmed|cancell?ed|approved|deadline|must|never|always|remember|instead|allergic)\b"
        r"|决定|确定|同意|选择|选了|就用|就选|定了|定在|订了|确认|取消|改成|改为|截止|必须|不要|记住|打算|过敏",
    ),
    # A matter left open.
    (
        1.0,
        r"(?i)\b(?:not sure|undecided|unresolved|open question|still need|yet to|not yet|to-?do|tbd|follow up)\b"
        r"|还没|尚未|待定|不确定|没想好|还需要|待办|再说",
    ),
    # A number or a date.
    (
        0.8,
        r"\d|(?i:\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|hundred|thousand|million|tomorrow)\b)"
        r"|[二两三四五六七八九十百千万][十百千万个位人天号月年点元块岁次周]|(?:周|星期)[一二三四五六日天]|明天|下周",
    ),
    # A name. Chinese has no capitals, so the words around a name give it away.
    (
        0.8,
        r"(?<=[\w,] )(?!I\b)[A-Z]\w+|^[A-Z][a-z]+ (?:is|has|was|will|said|wants)\b(?<!It is)(?<!That is)(?<!This is)"
        r"|[\u4e00-\u9fff][A-Za-z]{2}|叫|名字|姓|先生|女士|经理|老师|医生|公司|大学|酒店|住在|搬到|[《「“]"
        r"|[老小][王李张刘陈杨赵黄周吴]",
    ),
    # The speaker's own affairs.
    (0.3, r"(?i)\b(?:i|my|we|our)\b|我"),
)
_WEIGHTED_CUES = [(weight, re.compile(pattern)) for weight, pattern in _CUES]


class Turn(NamedTuple):
    role: str
    text: str


class Extract(NamedTuple):
    turn: int
    start: int
    end: int
    weight: float


def pick_extracts(turns: Sequence[Turn]) -> list[Extract]:
    """The best few sentences of each turn that says anything, in order. Weights lie between 0 and about 5."""
    extracts = []
    for number, turn in enumerate(turns):
        if not is_summarised(turn):
            continue
        answered = any(later.role != turn.role for later in turns[number + 1 : number + 4])
        text = blank_recalled(turn.text)[:CHARACTERS_READ]
        weighed = [
            Extract(number, start, end, round(weight * VOICE_WEIGHTS[turn.role], 3))
            for start, end in _sentences(text)
            if (weight := _weight(text[start:end], answered=answered))
        ]
        extracts += sorted(sorted(weighed, key=lambda extract: -extract.weight)[: SENTENCES_KEPT[turn.role]])
    return extracts


def is_summarised(turn: Turn) -> bool:
    if turn.role == "tool":
        return not turn.text.lstrip().startswith(("{", "[")) and not is_tool_error(turn.text)
    return turn.role in VOICE_WEIGHTS


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    for sentence in _SENTENCE.finditer(text):
        for start, end in split_passages(sentence[0].rstrip()):
            yield sentence.start() + start, sentence.start() + end


def _weight(sentence: str, *, answered: bool) -> float:
    said = set(terms(_PLEASANTRY.sub(" ", sentence)))
    if not said:
        return 0
    weight = 0.5 * min(1, len(said) / TERMS_OF_A_FULL_SENTENCE)
    weight += sum(worth for worth, cue in _WEIGHTED_CUES if cue.search(sentence))
    if _QUESTION.search(sentence):
        weight += QUESTION_WEIGHT if answered else UNANSWERED_WEIGHT
    return weight
