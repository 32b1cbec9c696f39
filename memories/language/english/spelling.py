"""Evens out how a sentence was typed, so that rules need one wording of each thing."""

from collections.abc import Iterator
from dataclasses import replace

from memories.language.english.vocabulary import LEXICON, starts
from memories.language.grammar.patterns import Tokens
from memories.language.grammar.tokens import Token

POSSESSIVE = "_s_"


def respell(tokens: Tokens) -> list[Token]:
    """Expands contractions, splits off "'s", and makes one token of each time expression and schedule."""
    expanded = [part for at in range(len(tokens)) for part in _expand(tokens, at)]
    same = LEXICON["same_word"].canonical
    return [replace(token, norm=norm) if (norm := same([token])) else token for token in _merge_times(expanded)]


def spell_out(tokens: Tokens) -> str:
    """The tokens as running text."""
    text = ""
    for before, token in zip((None, *tokens), tokens, strict=False):
        touching = before and before.end == token.start and "mark" in (before.kind, token.kind)
        text += token.text if touching or token.norm in (POSSESSIVE, ",") else f" {token.text}"
    return text.strip()


def _expand(tokens: Tokens, at: int) -> list[Token]:
    token = tokens[at]
    possesses = token.norm.endswith("s") and starts("possessed", tokens, at + 1)
    if token.text == "US":
        return [replace(token, norm="usa")]
    if (rewritten := LEXICON["spelling"].canonical([token])) and not (token.norm == "its" and possesses):
        return [replace(token, text=word, norm=word.lower()) for word in rewritten.split()]
    if (
        any(LEXICON["interjection"].ends(tokens, at))
        and token.norm not in LEXICON["filler"]
        and not token.text.isupper()
    ):
        return [replace(token, norm="hey" if token.norm[:2] in ("he", "hi") else "oh")]
    if token.norm.endswith("'s"):
        return _split_possessive(token, 2)
    own = at > 0 and tokens[at - 1].norm == "my"
    if token.norm.endswith("s") and starts("contracted_is", tokens, at + 1) and (own or at == 0):
        stem = token.norm[:-1]
        if stem in ("birthday", "name") or (stem in LEXICON["relation"] and starts("said_of_one", tokens, at + 1)):
            return _split_possessive(token, 1)
    if possesses and token.norm[:-1] in LEXICON["relation"]:
        return _split_possessive(token, 1)
    if token.norm == "'" and at and tokens[at - 1].end == token.start and tokens[at - 1].norm.endswith("s"):
        return [replace(token, norm=POSSESSIVE)]
    return [token]


def _split_possessive(token: Token, length: int) -> list[Token]:
    cut = token.end - length
    stem = Token(token.text[:-length], token.norm[:-length], token.start, cut, token.kind)
    return [stem, Token("'s", POSSESSIVE, cut, token.end, "mark")]


def _merge_times(tokens: Tokens) -> Iterator[Token]:
    at = 0
    while at < len(tokens):
        kind, found = "schedule", starts("schedule_expression", tokens, at)
        if not found:
            kind, found = "time", starts("time_expression", tokens, at)
        if found:
            parts = tokens[at : found.end]
            yield Token(spell_out(parts), f"_{kind}_", parts[0].start, parts[-1].end, kind)
        else:
            yield tokens[at]
        at = found.end if found else at + 1
