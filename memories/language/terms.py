"""The one tokeniser behind keyword search, used for stored text and for queries alike."""

import re
import threading
import unicodedata
from collections.abc import Iterator

import Stemmer

_STOP_WORD_TEXT = """
a about above after again against all also am an and any are as at be because been before being below between both but
by can cannot could did do does doing down during each few for from further had has have having he her here hers herself
him himself his how i if in into is it its itself just me might more most must my myself no nor not of off on once only
or other our ours ourselves out over own shall she should so some such than that the their theirs them themselves then
there these they this those through to too under until up us very was we were what when where which while who whom whose
why will with would you your yours yourself yourselves
"""
STOP_WORDS = frozenset(_STOP_WORD_TEXT.split())
# A stemmer cannot tell that "bought" answers "buy". Forms that are also common words ("saw", "found") are
# listed only where the verb is by far the usual reading.
_IRREGULAR_TEXT = """
ate:eat eaten:eat became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build
came:come caught:catch children:child chose:choose chosen:choose drank:drink drawn:draw drew:draw driven:drive
drove:drive fallen:fall feet:foot fell:fall felt:feel flew:fly flown:fly forgot:forget forgotten:forget fought:fight
found:find gave:give given:give goes:go gone:go got:get gotten:get grew:grow grown:grow heard:hear held:hold kept:keep
knew:know known:know learnt:learn led:lead lent:lend lost:lose made:make meant:mean men:man met:meet paid:pay ran:run
ridden:ride rode:ride said:say sang:sing sat:sit saw:see seen:see sent:send shown:show slept:sleep sold:sell
spent:spend spoke:speak spoken:speak stole:steal stolen:steal stood:stand sung:sing swam:swim taken:take taught:teach
teeth:tooth thought:think threw:throw thrown:throw told:tell took:take went:go wives:wife woke:wake women:woman won:win
wore:wear worn:wear written:write wrote:write
"""
_BASE_FORMS = dict(pair.split(":") for pair in _IRREGULAR_TEXT.split())
# Particles and pronouns say nothing alone. They still count inside pairs, as in 目的 and 了解.
STOP_CHARACTERS = frozenset("的了吗呢吧啊呀嘛么是我你您他她它们这那什哪")

# Scripts written without spaces: Han, kana, Hangul (whose particles cling to words), Thai, Lao, Myanmar and Khmer.
_UNSPACED = (
    "\u3005\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
    "\uac00-\ud7af\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
)
# `\w` leaves out combining marks, which would tear Indic and pointed Arabic or Hebrew words apart.
_MARKS = "".join(chr(code) for code in range(0x300, 0x1E00) if unicodedata.category(chr(code)).startswith("M"))
_WORD = rf"(?:(?![{_UNSPACED}_])[\w{_MARKS}])+"
_TOKEN = re.compile(
    rf"(?P<run>[{_UNSPACED}]+)|(?P<words>{_WORD}(?:[-_.:/@]{_WORD})*)|[\u2600-\u27bf\U0001f300-\U0001faff]"
)
_JOINER = re.compile(r"[-_.:/@]")
_CONTRACTION = re.compile(r"\b(?:[a-z]+n['’]t)\b|(?<=\w)['’](?:s|m|d|re|ve|ll)\b", re.ASCII)
_LETTERS_OR_DIGITS = re.compile(r"\d+|\D{2,}")
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_LONGEST_STEMMED_WORD = 40
# Most English sentences have no digit and no compound, and splitting those takes a third of the time.
_PLAIN_WORD = re.compile("[a-z]+")
_PLAIN_PROSE = re.compile(
    rf"(?:[a-z]{{1,{_LONGEST_STEMMED_WORD}}}+(?![a-z]|[-.:][a-z])|[-\s.,;:!?'\"()\[\]])*+", re.ASCII
)

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def normalise(text: str) -> str:
    """Fold width, case and Latin accents, so that spellings of one word compare equal."""
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", text).casefold())
    return unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", folded))


def terms(text: str) -> list[str]:
    """Split text into search terms, in order and with repeats.

    English words are stemmed and stop words dropped. A code such as "gpt-4o" or "10.0.0.1" gives itself and its
    parts. Chinese, and other scripts without spaces, give each character and each adjacent pair.
    """
    text = _CONTRACTION.sub(" ", normalise(text))
    if _PLAIN_PROSE.fullmatch(text):
        words = [_BASE_FORMS.get(word, word) for word in _PLAIN_WORD.findall(text) if word not in STOP_WORDS]
        with _stemmer_lock:
            return list(_stemmer.stemWords(words))
    return list(_each_term(text))


def has_terms(text: str) -> bool:
    return any(_each_term(_CONTRACTION.sub(" ", normalise(text))))


def _each_term(text: str) -> Iterator[str]:
    for token in _TOKEN.finditer(text):
        if run := token["run"]:
            yield from (character for character in run if character not in STOP_CHARACTERS)
            yield from (run[i : i + 2] for i in range(len(run) - 1) if not set(run[i : i + 2]) <= STOP_CHARACTERS)
        elif words := token["words"]:
            yield from _word_terms(words)
        else:
            yield token[0]


def as_written(term: str) -> str:
    """What to look for in raw text: a stem's last letter may differ, as in "chilli" and "chilly"."""
    return term[: max(2, len(term) - 1)]


def _word_terms(compound: str) -> list[str]:
    if compound.isalpha():
        return [] if compound in STOP_WORDS else [_stem(compound)]
    parts = [compound] if _JOINER.search(compound) and not compound.replace("-", "").isalpha() else []
    for word in _JOINER.split(compound):
        if word.isalpha():
            parts += _word_terms(word)
        else:
            parts += dict.fromkeys([word, *map(_stem, _LETTERS_OR_DIGITS.findall(word))])
    return parts


def _stem(word: str) -> str:
    if not word.isascii() or len(word) > _LONGEST_STEMMED_WORD:
        return word
    with _stemmer_lock:  # A stemmer keeps state while it works.
        return str(_stemmer.stemWord(_BASE_FORMS.get(word, word)))
