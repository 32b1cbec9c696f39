"""Secrets that are known by what the speaker calls them: "my pw is …", "密码改成了…", `API_KEY=…`."""

import re
from collections.abc import Iterator

from memories.language.secret_formats import Span
from memories.language.secret_values import PLACEHOLDER, Kind, Link, looks_secret, value_at

FLAGS = re.ASCII | re.IGNORECASE
# The start of a word, also inside snake_case and camelCase.
START = r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"

PASSWORD_NAMES = (
    rf"pass[ _-]?(?:words?|phrase|code)|passw[dr]d?|pasword|passowrd|{START}(?:pwd?|psw|pswd|p/w|mima)"
    r"|(?<=[a-z]_)pass|(?<=wifi )(?:pass|key|code)|(?:seed|recovery|mnemonic)[ _]phrase"
    r"|密[码碼]|口令|助记词"
)
CODE_NAMES = (
    rf"{START}(?:pin(?:[ _-]?(?:code|number)|[码碼])?|cv[vc]2?(?: code| number|码)?|otp|pass(?= ?[:=])"
    r"|(?:security|verification|access|door|gate|alarm|lock|unlock|garage|safe|2fa|mfa|recovery|backup|one[ -]time)"
    r"[ _-]?(?:code|combination|combo))|[验驗][证證][码碼]|安全[码碼]|门禁码|解锁码|动态码"
)
KEY_NAMES = (
    rf"(?:api|access|secret|private|auth|app|account|licen[cs]e|encryption|signing|master)[ _-]?key(?:[ _]?id)?"
    rf"|{START}(?:token|secret|pass|credentials?|creds)|(?:access|auth|refresh|app|client)(?:token|secret)"
    r"|(?-i:(?<=[A-Z]_)KEY)|[密秘私][钥鑰]|令牌|授权码"
)
NAME = re.compile(
    rf"(?:(?P<password>{PASSWORD_NAMES})|(?P<code>{CODE_NAMES})|(?P<key>{KEY_NAMES}))"
    r"(?:(?:\d|_confirm(?:ation)?)(?=[\"']? ?[:=]))?(?:(?<![a-z])|(?![a-z_]))",
    FLAGS,
)
HARMLESS_NAME = re.compile(
    rf"{START}(?:page|next|continuation|sync|max|num|eos|bos|pad|unk|per|map|location|gpio|boarding|bus|ski|season"
    r"|primary|foreign|sort|cache|partition|idempotency|public)[ _-]?(?:token|pin|pass|key)$",
    FLAGS,
)

# "for my bank", "on the router": says which secret it is, and does not run on into another subject.
WHICH = (
    r"(?: (?:for|to|on|of|at|in|i|we|that)(?: (?!(?:and|but|so|because|is|was|number|order|phone)\b)"
    r"(?:[\w@'/-]|\.(?=\w)){1,40}){1,6}?)??(?: ?[(（][^()（）\n]{1,40}[)）]|, [^,\n]{1,40},)?"
)
ADVERBS = (
    r"(?: (?:now|still|just|actually|currently|always|simply|literally|probably|really|also|here|again|btw)\b,?){0,3}"
)
CHANGED = r"(?:(?:changed|set|reset|updated|switched) (?:back )?(?:to|as))"
IS = (
    rf"(?:(?:'s| is| was| are| has been| had been| got| (?:will|should|would|must|might|used to) be){ADVERBS}"
    rf"(?: {CHANGED})?| {CHANGED}| remains| becomes| reads)(?![a-z]){ADVERBS}(?: as follows| the following| this(?=:))?"
)
CHINESE_ADVERBS = (
    r"(?:我们?|已经?|现在|目前|刚刚?|刚才|就|还|也|都|又|应该|好像|可能|大概|其实|一直|默认|给|被|重新|暂时|统一|仍然|依然|原来|以前"
    r"|之前|[今昨前]天|上周|最近|记得|告诉你|发你|的话|你|[ ，,]){0,6}"
)
CHINESE_IS = r"(?:(?:修改|更改|更新|重置|设置|设定|[改换換设設变])[成为為回到的了]{1,2}是?|是|为|為|用的是?|如下|叫)"
GAP = r"[ \t]{0,8}(?:(?:[:=，,]|-{1,2} |—{1,2}|\.{3}|…)\s{0,8})?"

# What may join a name to its value, tried in this order.
LINKS = tuple(
    (re.compile(pattern, FLAGS), link)
    for pattern, link in (
        (r"\\?[\"']\]? {0,4}[:=] {0,4}(?=\\?[\"'])| {0,4}(?:=>|:=|=(?!=)) {0,4}|>(?=[^<\s]{1,128}</)", Link.ASSIGNED),
        (rf"(?:\\?[\"']|\*\*)?{WHICH} {{0,4}}(?::(?:\*\*(?= ))?|->|→|- |—)\s{{0,8}}", Link.STATED),
        (rf"{WHICH}{ADVERBS}{IS}{GAP}", Link.STATED),
        (rf"(?:[(（][^()（）\n]{{1,40}}[)）])?{CHINESE_ADVERBS}{CHINESE_IS}{GAP}", Link.STATED),
        (rf"{WHICH}(?: (?:back|today|yesterday|again|just now|last \w+|this \w+))? (?:to|as|from){GAP}", Link.LOOSE),
        (rf"{WHICH} (?:isn't|wasn't|(?:is|was) (?:not|no longer)) ", Link.LOOSE),
        (
            rf"{CHINESE_ADVERBS}(?:不是|用|设|改|是我?的?[\u4e00-\u9fff]{{0,2}}(?:生日|名字|拼音|[号位]))[ :，]?",
            Link.LOOSE,
        ),
        (r"(?:[，,] ?|从|[ \t\n]{0,8}+[(（]?)(?![=:])", Link.LOOSE),
        # "I changed my password. The new one is …"
        (rf"[^\n]{{0,48}}?\b(?:it|its|(?:new|old|current) one)(?:{IS}|(?<=its)|(?= to ) to| ?:){GAP}", Link.LOOSE),
        (rf"[^\n]{{0,16}}?(?:[新旧]的|现在|[，,] ?){CHINESE_ADVERBS}{CHINESE_IS}{GAP}", Link.LOOSE),
    )
)
CHANGED_TO = re.compile(r"(?<![a-z])(?:chang|set|reset|updat|switch)\w{0,4} (?:[\w'-]{1,20} ){0,3}$", FLAGS)
ANY_PASSWORD = re.compile(r"\b(?:an?|any|every|no) (?:\w{1,20} ){0,2}$", FLAGS)
NEXT_VALUE = re.compile(
    rf"[\"'”’」`]?(?: to | or | -> |,? (?:not|now|but now|and now)(?:{IS}| it{IS})? |(?: anymore)?, it{IS} "
    rf"|,? and (?:his|hers|theirs|(?:my )?\w{{1,20}}'s|the \w{{1,20}} one) is |[ ，]?(?:{CHINESE_IS}|或者?) ?)",
    FLAGS,
)
VALUE_FIRST = re.compile(
    r"(?<![!-~])[\"'“]?(?P<value>[!-~]{4,64}?)[\"'”]?"
    r"(?:,? (?:is|was|as|that's|that is) (?:my|the|our|his|her|your) (?:[\w-]{1,20} ){0,2}"
    r"|[ ，]?(?:这|就)?(?:是|作为|当作?)[\u4e00-\u9fff]{0,6}(?:wifi)?)$",
    FLAGS,
)
LOGIN_PAIR = re.compile(
    r"(?:\b(?:login|credentials|creds|user(?:name)?(?: and |/)pass(?:word)?)|[账帐][号户]和?/?密码|用户名和?/?密码)"
    r"(?: is | are |[是为]| ?: ?| )[\w.@-]{1,64}(?: ?/ ?|:| and |和)(?!/)",
    FLAGS,
)


def find_named(text: str) -> Iterator[Span]:
    reached = 0
    for name in NAME.finditer(text):
        if name.start() < reached:
            continue
        kind = Kind(name.lastgroup)
        before = text[max(0, name.start() - 100) : name.start()]
        if HARMLESS_NAME.search(before[-16:] + name[0]):
            continue
        for span in _values_after(text, name.end(), kind, before):
            reached = span[1]
            yield span
        if (first := VALUE_FIRST.search(before)) and looks_secret(first["value"], kind):
            offset = name.start() - len(before)
            yield offset + first.start("value"), offset + first.end("value")
    for pair in LOGIN_PAIR.finditer(text):
        if found := value_at(text, pair.end(), kind=Kind.PASSWORD, link=Link.LOOSE):
            yield found


def _values_after(text: str, start: int, kind: Kind, before: str) -> Iterator[Span]:
    for pattern, link in LINKS:
        joint = pattern.match(text, start)
        if not joint:
            continue
        if text.startswith(PLACEHOLDER, joint.end()):
            return
        if link is Link.STATED and ANY_PASSWORD.search(before):
            link = Link.LOOSE  # "A good password is …" is advice.
        elif joint[0].rstrip().endswith(" to") and CHANGED_TO.search(before):
            link = Link.STATED
        if span := value_at(text, joint.end(), kind=kind, link=link):
            yield span
            following = NEXT_VALUE.match(text, span[1])
            if following and (second := value_at(text, following.end(), kind=kind, link=Link.LOOSE)):
                yield second
            return
