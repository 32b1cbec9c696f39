"""Works out which words a pattern cannot match without, so that most patterns are never run."""

from collections.abc import Mapping
from functools import cache

from memories.language.grammar.lexicon import WordClass
from memories.language.grammar.notation import Node
from memories.language.grammar.tokens import DIGITS, index_word, norms

Openers = frozenset[str] | None

_KIND_OPENERS = {"number": frozenset([DIGITS])} | dict.fromkeys(("quote", "code", "redacted"), frozenset([""]))


def class_openers(name: str, lexicon: Mapping[str, WordClass]) -> Openers:
    return _KIND_OPENERS.get(name) or (lexicon[name].openers if name in lexicon else None)


def required(node: Node, lexicon: Mapping[str, WordClass]) -> list[frozenset[str]]:
    """Sets of index words. A match needs one word of every set."""
    if node.op == "literal":
        return [frozenset([index_word(word)]) for word in norms(node.text)]
    if node.op == "class":
        return [words] if (words := class_openers(node.text, lexicon)) else []
    if node.op in ("sequence", "capture", "+", "~"):
        return [words for child in node.children for words in required(child, lexicon)]
    if node.op != "choice":
        return []
    branches = [required(child, lexicon) for child in node.children]
    if len(branches) == 1 or not all(branches):
        return branches[0] if len(branches) == 1 else []
    firsts, lasts = (union(tuple(branch[at] for branch in branches)) for at in (0, -1))
    return [words for words in {firsts, lasts} if words]


@cache
def union(openers: tuple[Openers, ...]) -> Openers:
    known = [words for words in openers if words is not None]
    return frozenset().union(*known) if len(known) == len(openers) else None
