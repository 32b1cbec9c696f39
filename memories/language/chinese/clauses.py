"""Cuts a sentence into clauses. Chat often has spaces for commas, or nothing at all."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from memories.language.chinese.vocabulary import closing, has, opening, prefix, whole
from memories.language.chinese.words import boundaries
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.tokens import Token

BREAKS = {",", ";", "~", "—", "…", "|", "(", ")"}
MAX_CUTS = 8


def punctuated(tokens: Tokens) -> list[Tokens]:
    """The stretches between commas, emoji, and spaces that stand for commas."""
    pieces: list[list[Token]] = [[]]
    for previous, token in pairwise([*tokens[:1], *tokens]):
        if token.norm in BREAKS or (token.kind == "mark" and token.text[0] >= "\U0001f000"):
            pieces.append([])
            continue
        if previous.end < token.start and previous.kind == token.kind == "han":
            pieces.append([])
        pieces[-1].append(token)
    joined: list[Tokens] = []
    for piece in filter(None, pieces):
        if joined and _is_unfinished(joined[-1], piece):
            joined[-1] = [*joined[-1], *piece]
        else:
            joined.append(piece)
    return joined


def run_ons(tokens: Tokens, is_statement: Callable[[Tokens], bool]) -> Iterator[Tokens]:
    """Cuts where a finished statement runs into the next clause. Lazy: each clause sets the scene for the next."""
    while cut := _first_cut(tokens, is_statement):
        yield tokens[:cut]
        tokens = tokens[cut:]
    yield tokens


def _is_unfinished(piece: Tokens, following: Tokens) -> bool:
    dangling = closing("dangling", piece)
    if dangling and piece[-1].norm != "的" and len(piece) - len(dangling) in boundaries(piece) | {len(piece) - 2}:
        return not has("not", piece[-4:]) and len(piece) > 1 and not opening("self", following)
    return bool(whole("preamble", piece) or whole("verb_alone", following))


def _first_cut(tokens: Tokens, is_statement: Callable[[Tokens], bool]) -> int:
    edges = boundaries(tokens) | {at for at, token in enumerate(tokens) if token.norm == "叫"}
    cuts = [at for at in range(2, len(tokens) - 1) if _may_open(tokens, at, edges)][:MAX_CUTS]
    for position, at in enumerate(cuts):
        if (
            opening("particle", tokens, at)
            or (tokens[at - 1].norm in ("的", "、", "和") and not opening("conjunction", tokens, at))
            or _awaits_its_object(tokens, at)
            or (prefix("switch", tokens, at) and tokens[at - 1].kind == "han" and not has("completed", tokens[:at]))
        ):
            continue
        strong = opening("opener", tokens, at) and at in edges
        conjunction = len(opening("conjunction", tokens, at))
        if conjunction > 1 and at + conjunction not in edges:
            continue  # 不过敏 holds no 不过
        if strong and conjunction > 1 and at > 3:
            return at
        if is_statement(tokens[:at]) and (
            strong
            or _trails_off(tokens, at, is_statement)
            or any(is_statement(tokens[at:end]) for end in [len(tokens), *cuts[position + 1 :]])
        ):
            return at
        if opening("self", tokens, at) and (closing("particle", tokens[:at]) or closing("resumption", tokens[:at])):
            return at
    return 0


def _trails_off(tokens: Tokens, at: int, is_statement: Callable[[Tokens], bool]) -> bool:
    """我住在北京不太习惯: a remark follows the statement, and the two make no statement together."""
    remark = opening("remark", tokens, at) and len(tokens) - at > 3
    sigh = closing("completed", tokens[:at]) and closing("particle", tokens) and len(tokens) - at < 5
    return bool(remark or sigh) and not closing("question_particle", tokens) and not is_statement(tokens)


def _awaits_its_object(tokens: Tokens, at: int) -> bool:
    return (
        tokens[at - 1].norm == "了"
        and bool(closing("transitive", tokens[: at - 1]))
        and not opening("opener", tokens, at)
    )


def _may_open(tokens: Tokens, at: int, edges: set[int]) -> bool:
    after_a_break = closing("completed", tokens[:at]) or (
        tokens[at - 1].kind in ("number", "word", "redacted")
        and tokens[at].kind == "han"
        and not opening("numeral", tokens, at)
    )
    spaced = tokens[at - 1].end < tokens[at].start
    return bool(
        after_a_break
        or spaced
        or (at in edges and (opening("opener", tokens, at) or opening("weak_opener", tokens, at)))
    )
