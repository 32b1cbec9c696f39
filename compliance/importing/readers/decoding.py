"""From a file's bytes to its text, whichever program saved it."""

import codecs
import re

from compliance.importing.readers.shapes import Unreadable

# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_NOT_FOR_FILES = ("idna", "punycode", "unicode-escape", "raw-unicode-escape")
_PUNCTUATION = '\n\r,;\t"'
_SAMPLE_BYTES = 1024 * 1024
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_IN_A_LATIN_WORD = re.compile(r"(?<=[A-Za-z])[^\x00-\x7f](?![^\x00-\x7f])|(?<![^\x00-\x7f])[^\x00-\x7f](?=[A-Za-z])")


def marked_encoding(data: bytes) -> str | None:
    return next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)


def decode(data: bytes, encoding: str) -> str:
    """The text, with plain line ends and no byte order marks. Files that were joined have one on several lines."""
    try:
        if codecs.lookup(encoding).name in _NOT_FOR_FILES:
            raise LookupError
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise Unreadable(f"line {line}: this is not {encoding.upper()}. Save the file as UTF-8.") from None
    except (LookupError, ValueError):
        raise Unreadable("There is no such encoding. Try utf-8, gb18030 or cp1252.", field="encoding") from None
    return re.sub("\r\r\n|\r\n?", "\n", text).replace("\n\ufeff", "\n").lstrip("\ufeff")


def detect_encoding(data: bytes) -> str:
    if known := marked_encoding(data) or _unmarked_utf16(data[:_SAMPLE_BYTES]):
        return known
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    # Text in an older encoding is seldom valid UTF-8 by chance, so a few bad bytes are damage, which `decode` reports.
    if broken * 3 <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    start = re.search(rb"[\x80-\xff]", data)
    sample = data[max(start.start() - 1, 0) if start else 0 :][:_SAMPLE_BYTES]
    if _is_chinese(sample):
        return "gb18030"
    if _count(rb"[\x80-\xff]{4,}", sample) * 4 < _count(rb"[\x80-\xff]", sample):
        return "cp1252"
    raise Unreadable("The encoding cannot be told. Name it, or save the file as UTF-8.", field="encoding")


def _count(pattern: bytes, data: bytes) -> int:
    return sum(map(len, re.findall(pattern, data)))


def _unmarked_utf16(sample: bytes) -> str | None:
    if b"\0" not in sample:
        return None
    readings = {name: sample.decode(name, "replace") for name in ("utf-16-le", "utf-16-be")}
    best = max(readings, key=lambda name: len(readings[name].encode("ascii", "ignore")))
    as_bytes = sum(map(sample.count, _PUNCTUATION.encode()))
    return best if sum(map(readings[best].count, _PUNCTUATION)) * 3 > as_bytes else None


def _is_chinese(sample: bytes) -> bool:
    """ "Müller" in Windows-1252 is valid GBK too, but gives one rare character in the middle of a word."""
    try:
        text = codecs.getincrementaldecoder("gb18030")().decode(sample)
    except UnicodeDecodeError:
        return False
    foreign = _NOT_ASCII.findall(text)
    usual = {each for each in set(foreign) if each.encode("gb2312", "ignore") or each.encode("big5", "ignore")}
    mostly_usual = sum(each in usual for each in foreign) > 0.8 * len(foreign)
    return mostly_usual and len(_IN_A_LATIN_WORD.findall(text)) * 2 < len(foreign)
