"""What changed between two sentences: word by word, and character by character in scripts without spaces."""

import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_TOKEN = re.compile(rf"[^\W{_UNSPACED}]+|\s+|.", re.DOTALL)

Mark = Literal["", "added", "removed", "quoted", "masked"]


class Piece(NamedTuple):
    text: str
    mark: Mark = ""


def diff(old: str, new: str) -> list[Piece]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    pieces: list[Piece] = []
    # As junk, a space alone does not count as common ground, so a changed phrase stays in one piece.
    for change, a, b, c, d in SequenceMatcher(str.isspace, before, after).get_opcodes():
        gone, come = "".join(before[a:b]), "".join(after[c:d])
        pieces += [Piece(gone)] if change == "equal" else [Piece(gone, "removed"), Piece(come, "added")]
    return [piece for piece in pieces if piece.text]


def side_by_side(old: str, new: str) -> tuple[list[Piece], list[Piece]]:
    pieces = diff(old, new)
    return [p for p in pieces if p.mark != "added"], [p for p in pieces if p.mark != "removed"]
