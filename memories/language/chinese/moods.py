"""Tells a claim from a question, a supposition, a wish and someone else's words."""

from memories.language.chinese.frames import Clause
from memories.language.chinese.vocabulary import GRAMMAR, canonical, closing, entries, has, opening, prefix
from memories.language.chinese.words import boundaries, plain, words
from memories.language.grammar.patterns import Tokens


def is_question(clause: Clause) -> bool:
    tokens = clause.body
    if "吗" in plain(tokens) or (
        closing("question_particle", tokens) and len(tokens) > 2 and not closing("not_question", tokens)
    ):
        return True
    harmless = {token.start for entry in entries("not_question", tokens) for token in entry}
    if any(entry[0].start not in harmless for entry in entries("question_word", tokens)):
        return True
    return _offers_a_choice(tokens) or bool(GRAMMAR.pattern("either_or").search(tokens))


def scope_of(clause: Clause) -> str:
    """Why this clause, and the rest of its sentence, is not the speaker's claim."""
    tokens = [*clause.opener, *clause.body]
    if (
        _has_word("supposition", tokens)
        or closing("supposition_end", clause.evidence)
        or closing("supposition_end", clause.body)
    ):
        return "hypothetical"
    if _has_word("hearsay", clause.body) or prefix("reporting", clause.body):
        return "reported"
    return "wish" if _has_word("wish", tokens) and not has("reply", tokens) else ""


def is_task(tokens: Tokens) -> bool:
    """Whether what follows is text to work on, or a part to play."""
    return has("task", tokens) or bool(GRAMMAR.pattern("translating").search(tokens))


def is_joke(clause: Clause) -> bool:
    return bool(closing("joke", clause.body) or opening("joke", clause.body))


def calls_off(tokens: Tokens) -> bool:
    """还是别删了, with nothing named, is about the request before."""
    return bool(canonical("calling_off", plain(tokens).removeprefix("那").removeprefix("还是").removeprefix("先")))


def takes_back(clause: Clause) -> bool:
    """开玩笑的, with nothing else said, is about the sentence before."""
    return not clause.body or bool(canonical("joke", plain(clause.body).removeprefix("我").removeprefix("是")))


def _has_word(word_class: str, tokens: Tokens) -> bool:
    """As whole words: 主要是 holds no 要是."""
    edges = boundaries(tokens)
    return any(
        (found := opening(word_class, tokens, word.start)) and (len(found) > 1 or word.start + 1 in edges)
        for word in words(tokens)
    )


def _offers_a_choice(tokens: Tokens) -> bool:
    """喜不喜欢, 喜欢不喜欢 and 有没有, but not 现在不在."""
    text = [token.norm for token in tokens]
    return any(
        text[at] in ("不", "没") and text[at - size : at] == text[at + 1 : at + 1 + size] and text[at - 1] != "不"
        for at in range(1, len(text) - 1)
        for size in (1, 2)
        if at >= size and not (size == 1 and at > 1 and canonical("ends_like_a_verb", tokens[at - 2 : at]))
    )
