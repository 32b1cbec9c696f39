"""Parses the pattern notation into a tree.

live in, 住在    literals, compared without case; one may span tokens
<relation>      an entry of a lexicon class, longest first
<number>        a token of a kind: word, number, han, mark, quote, code, redacted
<capitalized>   a word that starts with a capital
<start> <end>   the edges of the tokens; they consume nothing
_               any one token but a redaction
$place          a named pattern
(a | b c)       alternatives, tried in order
[a | b]         optional, taken if it can be
x+4  x*4        one to four, or none to four, as many as can be
x~4             one to four, as few as can be
!x  &x          x must not, or must, come next; they consume nothing
value=x         captures x
'('             a literal that would otherwise be notation
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_SYMBOL = re.compile(r"'[^'\s]+'(?!\w)|<\w+>|\$\w+|[a-z_]+=|[+*~]\d+|[()\[\]|!&]|[^\s()\[\]|!&<$+*~]+|\S")


class GrammarError(ValueError):
    """The grammar's data is malformed."""


@dataclass(frozen=True)
class Node:
    """`op` is literal, class, any, sequence, choice, capture, a look-ahead (! &) or a repeat (+ * ~)."""

    op: str
    text: str = ""
    children: tuple["Node", ...] = ()


def parse(source: str, named: Mapping[str, str]) -> Node:
    parser = _Parser(source, named)
    return parser.choice(closer="")


class _Parser:
    def __init__(self, source: str, named: Mapping[str, str]) -> None:
        self.source, self.named = source, named
        self.symbols = ["", *reversed(_SYMBOL.findall(source))]

    def choice(self, closer: str) -> Node:
        branches = [self.sequence()]
        while (symbol := self.symbols.pop()) == "|":
            branches.append(self.sequence())
        if symbol != closer:
            raise GrammarError(f"Unbalanced brackets in pattern: {self.source}")
        return Node("choice", children=tuple(branches))

    def sequence(self) -> Node:
        items = []
        while self.symbols[-1] not in ("", "|", ")", "]"):
            items.append(self.item())
        return Node("sequence", children=tuple(items))

    def item(self) -> Node:
        symbol = self.symbols.pop()
        if symbol in ("!", "&"):
            return Node(symbol, children=(self.item(),))
        if symbol.endswith("="):
            return Node("capture", symbol[:-1], (self.item(),))
        node = self.atom(symbol)
        if self.symbols[-1][1:].isdigit() and self.symbols[-1][0] in "+*~":
            repeat = self.symbols.pop()
            return Node(repeat[0], repeat[1:], (node,))
        return node

    def atom(self, symbol: str) -> Node:
        if symbol == "(":
            return self.choice(closer=")")
        if symbol == "[":
            return Node("*", "1", (self.choice(closer="]"),))
        if symbol == "_":
            return Node("any")
        if symbol in ("", "|", ")", "]", "+", "*", "~", "<"):
            raise GrammarError(f"Unexpected {symbol or 'end'!r} in pattern: {self.source}")
        if symbol.startswith("<"):
            return Node("class", symbol[1:-1])
        if symbol.startswith("$"):
            if symbol[1:] not in self.named:
                raise GrammarError(f"Unknown pattern {symbol} in: {self.source}")
            return parse(self.named[symbol[1:]], self.named)
        quoted = len(symbol) > 2 and symbol[0] == symbol[-1] == "'"
        return Node("literal", symbol[1:-1] if quoted else symbol)
