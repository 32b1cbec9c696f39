"""Health data: named conditions, medicines and treatments, and phrases that announce one whatever its name."""

import re
from collections.abc import Iterator

from memories.language.personal.lexicon import any_of, words
from memories.language.secret_formats import Span

FLAGS = re.ASCII | re.IGNORECASE

_WORD = rf"(?<![\w'-])(?!{any_of('function_words')})[a-z0-9][a-z0-9'-]{{0,30}}+"
_WORDS = rf"(?:(?:an?|the|some|all|most) )?{_WORD}(?: {_WORD}){{0,3}}"
_LIST = rf"{_WORDS}(?:(?:(?:, {_WORD}(?: {_WORD})?){{0,5}},? (?:and|or)) {_WORD}(?: {_WORD})?)?"
_HAN = r"[\u4e00-\u9fff\w、]"
_DOSE = r"\d{1,4}(?:\.\d{1,2})? ?(?:mg|mcg|iu|毫克)(?![a-z])"
_DEGREE = rf"(?:{any_of('degrees')} ?){{0,3}}"
_PERSON = r"(?:i|i've|she|he|she's|he's|son|daughter|wife|husband|mum|mom|mother|dad|father|sister|brother|user)"

PHRASES = (
    rf"{_DEGREE}{any_of('health_terms')}(?:es|s)?(?: ?{_DOSE})?",
    rf"(?<![a-z])(?:allergic|allerg(?:y|ies)|intolerant|intolerance) to {_LIST}",
    rf"(?<![a-z])(?:diagnosed (?:me |her |him )?(?:with|as)|tested positive for|in remission from) {_LIST}",
    rf"(?<![a-z])(?:medication|medicine|meds|pills|tablets|prescription|surgery) for (?:my |her |his )?{_WORDS}",
    rf"(?<![a-z])(?:doctor|gp|was|been|got) prescribed (?:me |her |him )?{_WORDS}",
    rf"(?:{_WORD}[ -])?{any_of('condition_heads')}",
    rf"(?<![a-z])[a-z]{{2,24}}(?:{'|'.join(words('medical_endings'))})(?![a-z])",
    rf"{_WORD} {_DOSE}|(?<![\w.]){_DOSE} of {_WORD}",
    r"(?<![a-z])(?:blood (?:pressure|sugar|type|group)|cholesterol|a1c|hba1c)(?: level)?"
    r"(?: is| was| of|:)? (?:\d[\d./]{0,8}(?<!\.)|high|low|(?:ab|a|b|o)(?:[+-]| positive| negative|(?=[.,]|$)))",
    rf"(?<![a-z])(?:{_PERSON} (?:(?:have|has|had|got|get|gets|caught|am|is|was) ){{1,2}}|^has |my |i'm )"
    rf"(?P<ailment>(?:an? |the )?{_DEGREE}{any_of('ailments')})(?= (?!of ){any_of('function_words')}|[^\w ]|$)",
    rf"(?<![a-z])(?:broke|fractured|sprained|dislocated|tore|injured) (?:my|her|his) "
    rf"(?:left |right )?{any_of('body_parts')}",
    rf"(?:对{_HAN}{{1,16}}?|(?:(?![我你他她的有是了会不没也都])[\u4e00-\u9fff]){{0,4}})(?:过敏|過敏|不耐受)(?!感)",
    rf"(?:确诊|確診|诊断出|诊断为|诊断患|患有|患上|罹患|服用){_HAN}{{1,14}}",
    rf"(?:得了|查出){_HAN}{{1,10}}?(?:(?<!毛)病(?!毒)|症|炎|癌|瘤)",
    rf"做(?:了|过|完){_HAN}{{0,8}}?手术",
    r"(?:血压|血糖|血脂|尿酸|胆固醇|血型)"
    r"(?:是|为|有点|一直|比较|很|偏|太|:| ){0,3}(?:\d[\d./]{0,8}|高|低|(?:ab|a|b|o)型?)",
)
PATTERNS = [re.compile(phrase, FLAGS) for phrase in PHRASES]
FIGURES_OF_SPEECH = re.compile(
    rf"{any_of('not_health')}|allergic to {any_of('not_allergens')}|对{any_of('not_allergens')}过敏", FLAGS
)


def find_health(text: str) -> Iterator[Span]:
    text = FIGURES_OF_SPEECH.sub(lambda figure: "|" * len(figure[0]), text)
    for pattern in PATTERNS:
        for found in pattern.finditer(text):
            yield found.span(found.lastgroup or 0)
