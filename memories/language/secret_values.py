"""Judges whether the words after "my password is" are the password, or only something said about it."""

import re
from enum import Enum
from itertools import takewhile

from memories.language.secret_formats import Span

PLACEHOLDER = "[redacted]"


class Kind(Enum):
    PASSWORD = "password"  # Anything, even a plain word.
    CODE = "code"  # A PIN or the like, which holds digits.
    KEY = "key"  # Made by a machine. Its names ("token", "secret") are everyday words too.


class Link(Enum):
    """How firmly the sentence says that a value follows."""

    ASSIGNED = "assigned"  # password=…
    STATED = "stated"  # my password is …
    LOOSE = "loose"  # password …


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _words("""
    a an the my your his her our their its it this that these those i you he she we they me him us them mine yours
    is are was were be been being am do does did have has had will would can could should must may might
    and or but so because if when then than as of to for in on at by with from about into over under up out off down
    like not no never too very quite really pretty way also still just only always already again now here there
    what which who where why how something nothing anything everything all both each some any more most less much
    somewhere kinda kind sort super rather almost probably definitely even such per via after before without within
    behind inside below above between near please thanks thank ok okay yes yeah yep nope sure sorry hi hello hey
    don't dont can't cant won't isn't doesn't didn't i'm im i'll i've it's that's what's idk dunno hmm um wait
""")
DESCRIPTIONS = _words("""
    weak strong long short wrong right correct incorrect invalid valid bad good fine great easy hard simple complex
    safe unsafe secure insecure private public secret confidential same different similar identical unique random
    old new blank empty null none nil true false undefined unknown gone lost forgotten stolen broken hidden written
    known shown sent set reset kept due ready optional mandatory necessary important essential crucial vital key
    enough weaker stronger longer shorter better worse easier harder safer best worst difficult tricky tough awful
    terrible horrible stupid silly dumb lame rubbish garbage trash junk crap useless obvious ridiculous weird common
    temporary permanent default numeric alphanumeric lowercase uppercase plaintext sensitive stale dead active
    inactive current fake legit solid perfect decent personal visible obsolete cool funny toast history
    string str text int integer number varchar bool boolean object password passwords pin token value
    forgot forget change update login access unlock open enter log sign get use make see check protect keep avoid
    continue proceed work help anyone someone everyone nobody today yesterday tomorrow later soon skip cancel
    one two three four five six seven eight nine ten twelve case click tap go try type
""")
DESCRIBING_WORD = re.compile(r"[a-z]{3,}(?:ed|ing|ly|[ai]ble|ful|ous|ive|less|proof)")
DESCRIBING_COMPOUND = re.compile(
    r"(?:case|non|auto|not|super|self|un|re|pre|one|two|single|read|hard|easy|out|up|top|well|brand|rock|[a-z]+(?=-\w+ed$))"
    r"(?:-[a-z]+)+"
)
STAND_IN = re.compile(
    r"[*x•.#_?-]+|\$\{?[A-Z_]+\}?|\$[{(].*|\{.*\}|<.*>|%s|%\(\w+\)s|(?i:your)[A-Za-z_-]*|n/a|N/A"
    r"|(?:os|process|self|settings|config|request|env)\.[A-Za-z_].*|[a-z_.]+\((?:[\"')].*|[a-z_]*\)?)|(?:https?://|~/|\./).*"
    r"|/[a-z]+(?:/[\w.-]+)+|(?i:1password|lastpass|keepass\w*|2fa|sha-?\d+|md5|aes-?\d+|argon2\w*|base64|wpa\d|oauth\d?)"
    r"|\d+-(?:char|digit|letter|word|bit|day)\w*|\d+(?:st|nd|rd|th|am|pm)|\d\d?:\d\d|\d\d?-\d\d?|\d+%"
)
YEAR_OR_DATE = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){0,2}")
UNIT = re.compile(
    r"\+? ?(?:(?:char(?:acter)?|digit|letter|word|bit|byte|second|minute|hour|day|week|month|year|time|token)s?\b"
    r"|[位个天次年月分秒]|小时)",
    re.ASCII,
)

QUOTED = re.compile(r'\\"(.{1,200}?)\\"|"((?:[^"\\\n]|\\.){1,200})"|\'([^\'\n]{1,200})\'(?![A-Za-z])|`([^`\n]{1,200})`'
                    r"|[“‘「『【]([^”’」』】\n]{1,200})[”’」』】]|\*\*([^*\n]{1,200})\*\*")  # fmt: skip
# A run of visible, non-Chinese characters, up to the next `&name=` of a query or connection string.
TOKEN_CHARACTER = r"(?![&;,][A-Za-z_ ]{1,24}=|\\n)[!-~\u00a1-\u024f\u0400-\u04ff€]"
TOKEN = re.compile(rf"(?:{TOKEN_CHARACTER}){{1,256}}")
TOKEN_REST = re.compile(rf"(?:{TOKEN_CHARACTER})*+")
CLOSING = ".,;:?)]}\"'`"
DIGIT_NAME = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
SPACED_DIGITS = re.compile(
    rf"\d{{1,4}}(?: \d{{1,4}}){{1,7}}(?![!-+\-/-~])|{DIGIT_NAME}(?:[ ,-]{{1,2}}{DIGIT_NAME}){{3,15}}\b"
    r"|[零〇一二三四五六七八九幺两]{4,20}|[4-9四六八]个[\d零一六八九]",
    re.ASCII | re.IGNORECASE,
)
WORDS = re.compile(r"[A-Za-z']{1,24}(?: [A-Za-z\d'!]{1,24}){0,23}")
CLAUSE_END = re.compile(
    r" {0,4}(?:$|[\n.,;!)，。；\u4e00-\u9fff]|- "
    r"|(?:and|but|so|btw|lol|ok|now|if|for|please|pls|thanks|don'?t|do not|keep|remember|by the way|in case)\b)"
)
CHINESE_VALUE = re.compile(r"[\u4e00-\u9fff]{2,12}[!-~]{0,40}(?=$|[\s，。；])")
CHINESE_TALK = re.compile(
    r"[的了吗呢吧啊不没很太啥谁哪几这那你他她位个是在对错]|什么|多少|怎|生日|号|名字|数字|字母|拼音|一样|相同|默认|初始|随机|简单|复杂"
    r"|忘|密|安全|重要|必|需|正确|一种|用|空|以前|原来|之前|大写|小写|纪念|过期|无效|设|改|输|电话|手机|日期"
)


def value_at(text: str, start: int, *, kind: Kind, link: Link) -> Span | None:
    """The span of the secret that begins at `start`, if one does."""
    if text.startswith(PLACEHOLDER, start):
        return None
    if quoted := QUOTED.match(text, start):
        group = quoted.lastindex or 0
        return quoted.span(group) if _is_quoted_secret(quoted[group], kind, link) else None
    if kind is not Kind.KEY and (digits := SPACED_DIGITS.match(text, start)):
        if len(digits[0].replace(" ", "")) >= 3 and not UNIT.match(text, digits.end()):
            return digits.span()
        return None
    token = TOKEN.match(text, start)
    if token and _is_token_secret(text, token, kind, link):
        rest = TOKEN_REST.match(text, token.end())
        return start, start + len(text[start : (rest or token).end()].rstrip(CLOSING))
    if kind is Kind.PASSWORD and link is not Link.LOOSE:
        return _plain_words_at(text, start) if token else _chinese_words_at(text, start)
    return None


def looks_secret(value: str, kind: Kind) -> bool:
    """Whether the value could not pass for a word of the sentence."""
    value = value.rstrip("!")
    if STAND_IN.fullmatch(value) or PLACEHOLDER[:-1] in value:
        return False
    digits = sum(map(str.isdigit, value))
    if kind is Kind.CODE:
        return digits >= 3 or (digits > 0 and len(value) >= 6)
    if kind is Kind.KEY:
        mixed_case = len(re.findall(r"[a-z][A-Z]", value)) >= 4
        return mixed_case or (digits > 0 and len(value) >= (6 if re.search("[A-Za-z]", value) else 12))
    return len(value) >= 4 and bool(digits or re.search(r"[a-z][A-Z]|[@#$%^&*_+=~]|\w!\w", value))


def _is_quoted_secret(value: str, kind: Kind, link: Link) -> bool:
    if STAND_IN.fullmatch(value) or PLACEHOLDER in value or not value.strip(" ,:"):
        return False
    if link is Link.ASSIGNED or (link is Link.STATED and kind is Kind.PASSWORD):
        return value.lower() == "password" or value.lower() not in DESCRIPTIONS
    return looks_secret(value, kind) and (kind is not Kind.KEY or " " not in value)


def _is_token_secret(text: str, token: re.Match[str], kind: Kind, link: Link) -> bool:
    value = token[0].rstrip(CLOSING)
    if not value or STAND_IN.fullmatch(token[0]) or STAND_IN.fullmatch(value) or PLACEHOLDER[:-1] in value:
        return False
    if value.isdigit() and UNIT.match(text, token.start() + len(value)):
        return False
    if link is Link.LOOSE and kind is Kind.PASSWORD and YEAR_OR_DATE.fullmatch(value):
        return False
    if link is Link.ASSIGNED and kind is not Kind.CODE and not (kind is Kind.KEY and value.isdigit()):
        return value.lower() in ("password", "secret") or value.lower() not in DESCRIPTIONS
    return looks_secret(value, kind) or _is_plain_password(text, token.start(), value, kind, link)


def _is_plain_password(text: str, start: int, value: str, kind: Kind, link: Link) -> bool:
    """One word that ends its clause and describes nothing: "my password is sunshine"."""
    if kind is not Kind.PASSWORD or link is Link.LOOSE:
        return False
    word = value.lower().rstrip("!")
    if len(word) < 3 or not word[0].isalnum() or (word != "password" and _describes(word)):
        return False
    return bool(CLAUSE_END.match(text, start + len(value))) or (value[0].isupper() and "-" in value)


def _describes(word: str) -> bool:
    return (
        word in FUNCTION_WORDS
        or word in DESCRIPTIONS
        or bool(DESCRIBING_WORD.fullmatch(word) or DESCRIBING_COMPOUND.fullmatch(word))
    )


def _plain_words_at(text: str, start: int) -> Span | None:
    """A passphrase: several words with no grammar among them."""
    phrase = WORDS.match(text, start)
    words = list(takewhile(lambda word: word.lower() not in FUNCTION_WORDS, phrase[0].split() if phrase else ()))
    odd = [word for word in words if not _describes(word.lower())]
    end = start + len(" ".join(words))
    if len(odd) >= 2 and (words[0] in odd or len(odd) >= 3) and CLAUSE_END.match(text, end):
        return start, end
    return None


def _chinese_words_at(text: str, start: int) -> Span | None:
    words = CHINESE_VALUE.match(text, start)
    return words.span() if words and not CHINESE_TALK.search(words[0]) and PLACEHOLDER not in words[0] else None
