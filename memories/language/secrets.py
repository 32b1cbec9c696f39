"""Takes passwords, keys, card numbers and identity numbers out of text before it is stored."""

import json
import re
from collections.abc import Iterable
from typing import Any

from memories.language.cleaning import clean_text
from memories.language.secret_formats import Span, find_formatted
from memories.language.secret_numbers import called, find_numbers
from memories.language.secret_phrases import FLAGS, HARMLESS_NAME, NAME, find_named
from memories.language.secret_values import PLACEHOLDER, TOKEN, Kind, Link, value_at

# Full-width forms and typographic spaces, dashes and quotes, one for one so that offsets hold.
# Chinese punctuation that ends a clause stays as it is.
PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，；（）？"} | str.maketrans(
    "\u3000\u00a0\u2009\u202f\u2010\u2011\u2013‘’", "    ---''"
)
# Taking a secret out can bring a name and another value together.
PASSES = 4
NUMBER = re.compile(r"[\d -]+", re.ASCII)

NUMBER_NAMES = (
    r"(?<![a-z])(?:(?:credit|debit|bank)[ _-]?card|(?:card|cc|passport|id[ _-]?card)[ _-]?(?:number|num|no)|ssn|nino"
    r"|(?:social[ _-]security|national[ _-](?:insurance|id)|resident[ _-]id)(?:[ _-](?:number|no))?|ni[ _-]number)"
    r"|(?:身份[证證]|[银銀]行卡|信用卡)(?:[号號][码碼]?)?|(?:[护護]照|卡|[证證]件|社保)[号號][码碼]?"
)
SECRET_NAME = re.compile(rf"(?:{NAME.pattern}|{NUMBER_NAMES}|^(?:proxy.)?authorization|^(?:set.)?cookie)$", FLAGS)
# "pass" alone is a test's result, and "has_password" is a flag.
FLAG_NAME = re.compile(r"^pass$|^(?:has|is|needs?|requires?|forgot)[ _-]", FLAGS)
ASKED_NAME = re.compile(rf"{NAME.pattern}|{NUMBER_NAMES}", FLAGS)
REQUEST = re.compile(
    r"\b(?:what(?:'s| is| was| are)|enter|provide|share|send|give|tell|type|confirm|paste|need|have|get|read|repeat)"
    r"(?: (?:me|us|in|out))? (?:your|the|a new|that)(?: [\w'-]{1,20}){0,4} $|\b(?:what|which) (?:new )?$"
    r"|(?:输入|提供|告诉|告知|发送|发我|发给|给我|确认|填写|[报说发]一下)[^，。？]{0,12}$",
    FLAGS,
)
CHINESE_QUESTION = re.compile(r"[^，。]{0,6}(?:是什么|是啥|多少|发给?我|告诉我|给我|呢)")
PROMPT_END = re.compile(r"(?:,? please)? ?(?:[?？:]|(?<=please)\.?)\s*$", FLAGS)
ABOUT_SECRET = re.compile(
    r" (?:manager|policy|reset|hint|length|rule|requirement|limit|count)|管理|规则|提示|长度", FLAGS
)
EVERYDAY_NAMES = ("secret", "pass")
WARNING = re.compile(r"(?:\b(?:never|not|don't) (?:[\w']{1,20} ){0,4}|(?:不要|勿|别)[^，。？]{0,12})$", FLAGS)
ANSWER_LEAD = re.compile(
    r"(?:\s|[,.:，。]|(?:sure|ok|okay|yes|yeah|oh|um|it's|it is|its|that's|that is|i think"
    r"|try|use|here you go|here it is)\b"
    r"|好的?|嗯|哦|应该|好像|就?是){0,12}",
    FLAGS,
)


def redact(text: str) -> str:
    """The text with `[redacted]` in place of each secret."""
    for _ in range(PASSES):
        plain = text.translate(PLAIN_FORMS)
        redacted = _replace(text, [*find_formatted(plain), *find_numbers(plain), *find_named(plain)])
        if redacted == text:
            break
        text = redacted
    return text


def has_secret(text: str) -> bool:
    return redact(text) != text


def is_secret_name(key: str) -> bool:
    """Whether a value stored under this key is a secret: `db_password` and `apiKey`, but not `max_tokens`."""
    name = key.translate(PLAIN_FORMS).strip()
    return bool(SECRET_NAME.search(name)) and not (HARMLESS_NAME.search(name) or FLAG_NAME.match(name))


def redact_json(value: Any) -> Any:
    """A copy without secrets, at any depth. JSON inside a string, such as a tool call's arguments, stays valid."""
    return _redact_value(value, key="", secret=False)


def asks_for_secret(text: str) -> bool:
    """Whether the reply to this is likely to be a secret with nothing to name it."""
    plain = text.translate(PLAIN_FORMS)
    for name in ASKED_NAME.finditer(plain):
        before, after = plain[max(0, name.start() - 120) : name.start()], plain[name.end() : name.end() + 20]
        if name[0].lower() in EVERYDAY_NAMES or ABOUT_SECRET.match(after) or WARNING.search(before):
            continue
        if REQUEST.search(before) or CHINESE_QUESTION.match(after) or (len(before) < 16 and PROMPT_END.match(after)):
            return True
    return False


def redact_answer(text: str) -> str:
    """`redact`, for the reply to a message that `asks_for_secret`."""
    text = redact(text)
    plain = text.translate(PLAIN_FORMS)
    lead = ANSWER_LEAD.match(plain)
    spans = [value_at(plain, lead.end() if lead else 0, kind=Kind.PASSWORD, link=Link.STATED)]
    if PLACEHOLDER not in text and not spans[0]:
        for token in TOKEN.finditer(plain):
            if called(plain, token.start()) != "harmless":
                spans.append(value_at(plain, token.start(), kind=Kind.PASSWORD, link=Link.LOOSE))
    return _replace(text, filter(None, spans))


def _replace(text: str, spans: Iterable[Span]) -> str:
    pieces: list[str] = []
    reached = 0
    for start, end in sorted(spans):
        if start >= reached:
            pieces += [text[reached:start], PLACEHOLDER]
        reached = max(reached, end)
    return "".join(pieces) + text[reached:]


def _redact_value(value: Any, *, key: str, secret: bool) -> Any:
    if isinstance(value, dict):
        return _redact_object(value, secret=secret)
    if isinstance(value, list | tuple):
        return [_redact_value(item, key=key, secret=secret) for item in value]
    if value is None or isinstance(value, bool) or value == "":
        return value
    if secret:
        return PLACEHOLDER
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if NUMBER.fullmatch(text):
        # The key says what the number is: {"order_id": …} is no card.
        return PLACEHOLDER if any(find_numbers(f"{key}: {text}")) else value
    return _redact_string(value) if isinstance(value, str) else value


def _redact_object(value: dict[Any, Any], *, secret: bool) -> dict[Any, Any]:
    # Forms and environments are often lists of {"name": "password", "value": …}.
    label = next((value[field] for field in ("name", "key", "field") if isinstance(value.get(field), str)), "")
    redacted = {}
    for key, item in value.items():
        name = label if key == "value" and label else str(key)
        safe_key = redact(key) if isinstance(key, str) else key
        redacted[safe_key] = _redact_value(item, key=name, secret=secret or is_secret_name(name))
    return redacted


def _redact_string(text: str) -> str:
    if not text.lstrip().startswith(("{", "[")):
        return redact(text)
    try:
        parsed = json.loads(text)
        redacted = redact_json(parsed)
    except (ValueError, RecursionError):
        return redact(text)
    # Parsing drops all but the last of a repeated key, so the text itself is looked at too.
    if redacted == parsed and not has_secret(text):
        return text
    return clean_text(json.dumps(redacted, ensure_ascii=False))
