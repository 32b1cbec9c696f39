"""Card and identity numbers, told from order and phone numbers by their checksums and by what they are called."""

import re
from collections.abc import Iterator

from memories.language.secret_formats import Span

FLAGS = re.ASCII | re.IGNORECASE
LOOK_BACK = 48

CARD_NAME = (
    r"(?<![a-z])(?:card|visa|mastercard|amex|unionpay|cc)(?![a-z])(?:[ _-]?(?:number|num|no)(?![a-z]))?"
    r"|card(?:number|num|no)|卡[号號]|(?:[银銀]行|信用|储蓄|借记|工资)卡"
)
IDENTITY_NAME = (
    r"(?<![a-z])(?:ssn|social[ _]security|(?<=my )social|national[ _](?:insurance|id)|nino|ni(?=[ _](?:number|no))"
    r"|passport|(?:resident|identity|id)[ _]card|resident[ _]id|driv(?:er'?s?|ing)[ _]licen[cs]e|itin)(?![a-z])"
    r"|身份[证證]|[护護]照|[证證]件[号號]|社保[号卡]|社会保障号|驾驶证|驾照|通行证"
)
HARMLESS_NAME = (
    r"(?<![a-z])(?:order|tracking|invoice|ticket|booking|reference|ref|confirmation|serial|imei|isbn|ean|sku|barcode"
    r"|shipment|parcel|package|waybill|transaction|receipt|phone|mobile|tel|fax|timestamp|commit|part|case)s?(?![a-z])"
    r"|[订訂运運][单單]|[单單编編][号號]|快递|物流|流水|发票|序列号|条形?码|电话|手机|交易号"
)
NAMES = re.compile(f"(?P<identity>{IDENTITY_NAME})|(?P<card>{CARD_NAME})|(?P<harmless>{HARMLESS_NAME})", FLAGS)
# What may stand between a name and the number that it names.
NAMING = re.compile(
    r"(?:[\s_\"'\\:=#*().,，“「-]|numbers?|num|no|id|code|is|was|are|'s|it|its|now|here|reads"
    r"|[号號码碼是为為的就了]|应该|改成|换成|如下)*+",
    FLAGS,
)

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
DIGIT_RUN = re.compile(rf"(?P<uuid>{UUID})|(?<![\w+])(?<!\d\.)\d++(?:(?:[ \n-]| - |  |\.(?=\d{4}(?!\d)))\d++)*+", FLAGS)
DIGITS = re.compile(r"\d+", FLAGS)
ISSUED_CARD = re.compile(
    r"4\d{15}(?:\d{3})?|(?:5[0-8]|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}|6\d{15}|62\d{15,17}|9558\d{15}"
)
EXPIRY_AND_CODE = re.compile(r"[\s,|]{1,3}(?:exp\w{0,5}[ :.]{1,2})?\d\d/\d{2,4}[\s,|]{1,3}(\d{3,4})(?!\d)", FLAGS)

IDENTITY_FORMS = re.compile(
    r"(?<![\w-])(?:"
    r"[1-8]\d{5}[ -]?(?:19|20)\d\d ?(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])[ -]?\d{3}[\dXx]"  # China
    r"|(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}"  # United States
    r"|[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]"  # United Kingdom
    r")(?!-?\w)",
    re.ASCII,
)
NAMED_IDENTITY = re.compile(
    rf"(?:{IDENTITY_NAME}){NAMING.pattern}(?!\d{{4}}[-.]\d\d?[-.]\d\d?(?!\d)|\d\d?[-.]\d\d?[-.]\d{{4}})"
    r"(?P<secret>[a-z]{2}(?: \d\d){3} [a-d](?!\w)"
    r"|(?:(?-i:[A-Z]{1,2}) )?[a-z]{0,5}\d[a-z\d]{0,24}+(?:[ -]\d{1,10}+x?(?!\w)){0,5})",
    FLAGS,
)


def find_numbers(text: str) -> Iterator[Span]:
    for run in DIGIT_RUN.finditer(text):
        if not run["uuid"] and len(run[0]) >= 13:
            yield from _cards_in(text, [group.span() for group in DIGITS.finditer(text, *run.span())])
    for match in IDENTITY_FORMS.finditer(text):
        if called(text, match.start()) != "harmless":
            yield match.span()
    for match in NAMED_IDENTITY.finditer(text):
        if sum(map(str.isdigit, match["secret"])) >= 5:
            yield match.span("secret")


def _cards_in(text: str, groups: list[Span]) -> Iterator[Span]:
    """A run of digit groups may hold a card and more: an expiry date, a second card."""
    name = called(text, groups[0][0])
    if name == "harmless":
        return
    index = 0
    while index < len(groups):
        count = _card_groups(text, groups[index : index + 8], named=name == "card" and index == 0)
        if count:
            end = groups[index + count - 1][1]
            yield groups[index][0], end
            if code := EXPIRY_AND_CODE.match(text, end):
                yield code.span(1)
        index += count or 1


def _card_groups(text: str, groups: list[Span], *, named: bool) -> int:
    """How many of these groups make a card number. One that is called a card may hold a typing error."""
    parts = [text[start:end] for start, end in groups]
    mistyped = 0
    for count in range(len(parts), 0, -1):
        digits = "".join(parts[:count])
        end = groups[count - 1][1]
        if not 13 <= len(digits) <= 19 or re.match(r"[A-Za-z]|/\d", text[end : end + 2]):
            continue
        grouped_as_card = all(len(part) in (4, 6) for part in parts[: count - 1])
        if _passes_luhn(digits) and (named or (grouped_as_card and ISSUED_CARD.fullmatch(digits))):
            return count
        if named and grouped_as_card:
            mistyped = mistyped or count
    return mistyped


def _passes_luhn(digits: str) -> bool:
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value // 10 + value % 10 for value in weighted) % 10 == 0


def called(text: str, start: int) -> str | None:
    """The kind of name that introduces the number at `start`, if one does."""
    before = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[max(0, start - LOOK_BACK) : start])
    for name in reversed(list(NAMES.finditer(before))):
        if NAMING.fullmatch(before, name.end()):
            return name.lastgroup
    return None
