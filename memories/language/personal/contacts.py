"""E-mail addresses and phone numbers. A number counts if its shape or a word beside it says that it is a phone's."""

import re
from collections.abc import Iterator

from memories.language.personal.lexicon import any_of
from memories.language.secret_formats import Span

FLAGS = re.ASCII | re.IGNORECASE
CUE_REACH = 40

_DOMAIN = r"(?:[a-z0-9-]{1,63}(?:\.|\[dot\]|\(dot\)| \[dot\] | \(dot\) )){1,6}[a-z]{2,24}"
_LETTERS = r"a-z0-9\u00c0-\u024f"
EMAIL = re.compile(
    rf"(?<![{_LETTERS}_])[{_LETTERS}_][{_LETTERS}_.+'-]{{0,63}}+(?:@| ?\[at\] ?| ?\(at\) ?){_DOMAIN}(?![a-z0-9])", FLAGS
)
# git@host:path, user@host in a URL or after ssh, and icon@2x.png.
NO_MAILBOX = re.compile(r"^git@|\.(?:png|jpe?g|gif|svg|webp|js|css|service|local|internal)$", FLAGS)
LOGIN = re.compile(r"(?:://(?:[^\s/]{0,30}:)?|\b(?:ssh|scp|sftp|rsync) (?:-\S{1,10} (?:\S{1,20} )?){0,3})$", FLAGS)

NUMBER = re.compile(
    r"(?<![\w.+/#$£€¥@-])\+?[(（]?\+?\d(?:(?:[ .-]|[)）][ -]?| ?[(（])?\d){6,40}+(?![\w%@]|[:/,-]\d)", FLAGS
)
GROUP = re.compile(r"\S+")
MOST_GROUPS = 7
PHONE_SHAPE = re.compile(
    r"""[(（]?\+[1-9](?!\d*\.\d+$).{6,}\d\d
    | (?:1[ .-]?)?(?:[(（][2-9]\d\d[)）][ -]?\d{3}[ .-]|[2-9]\d\d([.-])\d{3}\1)\d{4}
    | (?:(?:00)?86[ -]?)?1[3-9]\d([ -]?)\d{4}\2\d{4}
    | (?:0[1-9]\d{1,2}[ -]|[(（]0[1-9]\d{1,2}[)）]\ ?)\d{3,4}[ -]?\d{4}
    | 07\d{3}\ ?\d{3}\ ?\d{3} | 0[1-9]\d{3}\ \d{3}\ ?\d{3} | 04\d\d\ \d{3}\ \d{3} | 09\d\d-\d{3}-?\d{3}
    | 0[1-9](?:[ .]\d\d){4}""",
    FLAGS | re.VERBOSE,
)
OTHER_SHAPE = re.compile(
    r"(?:19|20)\d\d([ .-]?)[01]\d\1[0-3]\d(?: \d\d?)?|(?:19|20)\d\d[.-]\d\d?[.-]\d\d?|\d\d?[ .-]\d\d?[ .-](?:19|20)\d\d"
    r"|\d{1,3}(?:\.\d{1,3}){3}|\d+\.\d+|(?:19|20)\d\d-(?:19|20)\d\d"
)
CUE = re.compile(rf"(?P<other>{any_of('not_phone_cues')})|(?P<phone>{any_of('phone_cues')})", FLAGS)
# Between a cue and its number: "order no. is", "电话号码是".
LINK = re.compile(rf"(?:[\W_]|{any_of('cue_links')}){{0,14}}", FLAGS)
CUE_AFTER = re.compile(rf" ?(?:{any_of('phone_cues_after')})", FLAGS)
UNIT = re.compile(rf" ?(?:{any_of('units')})", FLAGS)


def find_emails(text: str) -> Iterator[Span]:
    if "@" not in text and "at]" not in text and "at)" not in text:
        return
    for found in EMAIL.finditer(text):
        if not (NO_MAILBOX.search(found[0]) or LOGIN.search(text[max(0, found.start() - 80) : found.start()])):
            yield found.span()


def find_phones(text: str) -> Iterator[Span]:
    for run in NUMBER.finditer(text.replace("Tel.", "Tel ")):
        cue = _cue_before(text, run.start())
        if cue == "other" and not run[0].startswith("+"):
            continue
        if shaped := list(_shaped(text, run)):
            yield from shaped
        elif (cue == "phone" or CUE_AFTER.match(text, run.end())) and _could_be_phone(text, *run.span()):
            yield run.span()


def _shaped(text: str, run: re.Match[str]) -> Iterator[Span]:
    """Spaces join a number's groups, but also two numbers, or a number and the time that follows it."""
    groups = list(GROUP.finditer(text, *run.span()))
    reached = 0
    for first, group in enumerate(groups):
        if group.start() < reached or (first and not reached and len(groups[first - 1][0]) < 5 > len(group[0])):
            continue
        for last in reversed(groups[first : first + MOST_GROUPS]):
            span = group.start(), last.end()
            if PHONE_SHAPE.fullmatch(text, *span) and _could_be_phone(text, *span):
                reached = last.end()
                yield span
                break


def _could_be_phone(text: str, start: int, end: int) -> bool:
    digits = sum(character.isdigit() for character in text[start:end])
    return 7 <= digits <= 15 and not (OTHER_SHAPE.fullmatch(text, start, end) or UNIT.match(text, end))


def _cue_before(text: str, at: int) -> str | None:
    before = text[max(0, at - CUE_REACH) : at].replace("_", " ")
    return next((cue.lastgroup for cue in CUE.finditer(before) if LINK.fullmatch(before, cue.end())), None)
