"""Cuts a long text into passages that fit the embedding model's window."""

import re
from bisect import bisect_right
from itertools import accumulate

# The default model reads 128 tokens. The rest is left for the speaker's name and for error in the estimate.
PASSAGE_TOKENS = 112.0

# Runs of text, by what they cost in tokens. Each is short, so a passage can always end between two of them.
PIECE = re.compile(
    r"(?P<word>[A-Za-z][a-z]{0,15})|(?P<digits>[0-9]{1,2})|(?P<space>\s{1,16})|(?P<han>[\u4e00-\u9fff])"
    r"|(?P<alphabetic>[\u00c0-\u06ff])|(?P<other>.)",
    re.DOTALL,
)
COSTS = {"word": 1.0, "digits": 1.0, "space": 0.05, "han": 0.9, "alphabetic": 0.5, "other": 1.0}
SHORT_WORD = 4
EXTRA_LETTER_COST = 0.2

# Places to cut, best first: after a sentence, a clause, a word.
BREAKS = (
    re.compile(r"[。！？…\n][”’」』）]*\s*|(?<!\b[A-Z])(?<!\b[DM]r)(?<!\bMrs)(?<!\bMs)[.!?][\"'”’)]*\s+"),
    re.compile(r"[，、；：]|[,;:]\s+"),
    re.compile(r"\s+"),
)


def split_passages(text: str) -> list[tuple[int, int]]:
    """Start and end offsets of passages that follow one another and cover the text."""
    if 0 < len(text) < PASSAGE_TOKENS:  # No character costs more than a token.
        return [(0, len(text))]
    ends, costs = [0], [0.0]
    for piece in PIECE.finditer(text):
        ends.append(piece.end())
        costs.append(_cost(piece))
    spent = list(accumulate(costs))

    passages = []
    start = 0
    while start < len(text):
        before = spent[bisect_right(ends, start) - 1]
        limit = ends[bisect_right(spent, before + PASSAGE_TOKENS) - 1]
        end = limit if limit == len(text) else _last_break(text, start, limit)
        passages.append((start, end))
        start = end
    return passages


def _cost(piece: re.Match[str]) -> float:
    cost = COSTS[piece.lastgroup or "other"]
    if piece.lastgroup == "word":
        cost += max(0, len(piece[0]) - SHORT_WORD) * EXTRA_LETTER_COST
    return cost


def _last_break(text: str, start: int, limit: int) -> int:
    # A break in the first quarter would leave a scrap with too little meaning to be found.
    earliest = start + (limit - start) // 4
    for pattern in BREAKS:
        if end := max((match.end() for match in pattern.finditer(text, earliest, limit)), default=0):
            return end
    return limit
