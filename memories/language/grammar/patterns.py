"""Matches patterns against tokens.

A pattern compiles to a graph of steps with no cycles. The matcher visits each pair of step and position at most once,
so no input can make it backtrack without end.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from memories.language.grammar.lexicon import WordClass
from memories.language.grammar.notation import GrammarError, Node, parse
from memories.language.grammar.tokens import KINDS, Token, norms

Tokens = Sequence[Token]
Advance = Callable[[Tokens, int], Iterable[int]]

Openers = frozenset[str] | None

_WORD, _ADVANCE, _FORK, _MARK, _ACCEPT = range(5)
_TESTS: dict[str, Advance] = {
    "start": lambda tokens, at: (at,) if at == 0 else (),
    "end": lambda tokens, at: (at,) if at == len(tokens) else (),
    "capitalized": lambda tokens, at: (at + 1,) if at < len(tokens) and tokens[at].text[:1].isupper() else (),
}


@dataclass(frozen=True)
class Match:
    """`match["value"]` is the tokens captured under that name: none if that part was left out."""

    tokens: Tokens
    start: int
    end: int
    captures: Mapping[str, tuple[int, int]]

    def __getitem__(self, name: str) -> Tokens:
        start, end = self.captures.get(name, (0, 0))
        return self.tokens[start:end]


class Pattern:
    def __init__(self, source: str, lexicon: Mapping[str, WordClass], named: Mapping[str, str]) -> None:
        self._lexicon = lexicon
        self._steps: list[tuple[int, Any, int]] = [(_ACCEPT, None, 0)]
        # For each step, the words that it can begin with, or None for any. This rules out most branches at a glance.
        self._openers: list[Openers] = [None]
        self._look_aheads: dict[Node, int] = {}
        self._entry = self._compile(parse(source, named), 0)

    def match(self, tokens: Tokens, start: int = 0) -> Match | None:
        """The preferred match that begins at `start`."""
        return self._run(self._entry, tokens, start, whole=False)

    def fullmatch(self, tokens: Tokens) -> Match | None:
        return self._run(self._entry, tokens, 0, whole=True)

    def search(self, tokens: Tokens, start: int = 0) -> Match | None:
        return next(filter(None, (self.match(tokens, at) for at in range(start, len(tokens)))), None)

    def _run(self, entry: int, tokens: Tokens, start: int, *, whole: bool) -> Match | None:
        steps, length = self._steps, len(tokens)
        openers = self._openers
        if (words := openers[entry]) is not None and (start >= length or tokens[start].norm not in words):
            return None
        seen: set[tuple[int, int]] = set()
        stack: list[tuple[int, int, tuple[tuple[str, int], ...]]] = [(entry, start, ())]
        while stack:
            step, at, marks = stack.pop()
            if (step, at) in seen:
                continue
            seen.add((step, at))
            op, argument, following = steps[step]
            if op == _WORD:
                if at < length and tokens[at].norm == argument:
                    stack.append((following, at + 1, marks))
            elif op == _FORK:
                word = tokens[at].norm if at < length else ""
                stack += [(to, at, marks) for to in argument if (words := openers[to]) is None or word in words]
            elif op == _ADVANCE:
                stack += [(following, end, marks) for end in argument(tokens, at)][::-1]
            elif op == _MARK:
                stack.append((following, at, (*marks, (argument, at))))
            elif at == length or not whole:
                edges = dict(marks)
                return Match(tokens, start, at, {n: (edges[n], edges[f"/{n}"]) for n in edges if n[0] != "/"})
        return None

    def _add(self, op: int, argument: Any, following: int, openers: Openers) -> int:
        self._steps.append((op, argument, following))
        self._openers.append(openers)
        return len(self._steps) - 1

    def _fork(self, branches: Sequence[int]) -> int:
        if len(branches) == 1:
            return branches[0]
        return self._add(_FORK, tuple(reversed(branches)), 0, _union(tuple(self._openers[to] for to in branches)))

    def _compile(self, node: Node, following: int) -> int:
        """Builds backwards: returns the step that matches `node` and then goes on to `following`."""
        if node.op == "literal":
            for word in reversed(norms(node.text)):
                following = self._add(_WORD, word, following, frozenset([word]))
            return following
        if node.op == "sequence":
            for child in reversed(node.children):
                following = self._compile(child, following)
            return following
        if node.op == "choice":
            return self._fork([self._compile(child, following) for child in node.children])
        if node.op == "capture":
            closing = self._add(_MARK, f"/{node.text}", following, self._openers[following])
            inner = self._compile(node.children[0], closing)
            return self._add(_MARK, node.text, inner, self._openers[inner])
        if node.op in ("+", "*", "~"):
            return self._repeat(node, following)
        advance = self._advance(node)
        if node.op in ("!", "&"):
            return self._add(_ADVANCE, advance, following, self._openers[following])
        listed = node.op == "class" and node.text not in (*KINDS, *_TESTS)
        return self._add(_ADVANCE, advance, following, self._lexicon[node.text].openers if listed else None)

    def _repeat(self, node: Node, following: int) -> int:
        step = following
        for _ in range(int(node.text) - (node.op != "*")):
            more = self._compile(node.children[0], step)
            step = self._fork([following, more] if node.op == "~" else [more, following])
        return step if node.op == "*" else self._compile(node.children[0], step)

    def _advance(self, node: Node) -> Advance:
        if node.op in ("!", "&"):
            ahead, wanted = node.children[0], node.op == "&"
            if ahead not in self._look_aheads:
                self._look_aheads[ahead] = self._compile(ahead, 0)
            entry = self._look_aheads[ahead]
            return lambda tokens, at: (at,) if bool(self._run(entry, tokens, at, whole=False)) == wanted else ()
        if node.op == "any":
            return lambda tokens, at: (at + 1,) if at < len(tokens) and tokens[at].kind != "redacted" else ()
        if node.text in KINDS:
            return lambda tokens, at: (at + 1,) if at < len(tokens) and tokens[at].kind == node.text else ()
        if node.text in _TESTS:
            return _TESTS[node.text]
        if node.text not in self._lexicon:
            raise GrammarError(f"Unknown lexicon class <{node.text}>")
        return self._lexicon[node.text].ends


@cache
def _union(openers: tuple[Openers, ...]) -> Openers:
    known = [words for words in openers if words is not None]
    return frozenset().union(*known) if len(known) == len(openers) else None
