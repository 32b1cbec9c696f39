"""Matches patterns against tokens.

A pattern compiles to a graph of steps with no cycles. The matcher visits each pair of step and position at most once,
so no input can make it backtrack without end.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from memories.language.grammar.lexicon import WordClass
from memories.language.grammar.notation import GrammarError, Node, parse
from memories.language.grammar.requirements import Openers, class_openers, required, union
from memories.language.grammar.tokens import KINDS, Token, index_word, norms

Tokens = Sequence[Token]
Advance = Callable[[Tokens, int], Iterable[int]]

_WORD, _KIND, _ADVANCE, _FORK, _MARK, _NOT_CLASS, _LOOK, _ACCEPT = range(8)
_END = "<end>"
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
        branches = parse(source, named).children
        self._branches = [(self._compile(node, 0), sorted(set(required(node, lexicon)), key=len)) for node in branches]
        self._entry = self._fork([step for step, _ in self._branches])

    def match(self, tokens: Tokens, start: int = 0) -> Match | None:
        """The preferred match that begins at `start`."""
        words = self._openers[self._entry]
        if words is not None and (tokens[start].index if start < len(tokens) else _END) not in words:
            return None
        return self._run(self._entry, tokens, start, whole=False)

    def fullmatch(self, tokens: Tokens, present: set[str] | None = None) -> Match | None:
        """`present` is the tokens' index words, for a caller that tries many patterns."""
        first = tokens[0].index if tokens else _END
        if (words := self._openers[self._entry]) is not None and first not in words:
            return None
        present = present or {token.index for token in tokens}
        for step, needed in self._branches:
            if not any(map(present.isdisjoint, needed)) and (found := self._run(step, tokens, 0, whole=True)):
                return found
        return None

    def search(self, tokens: Tokens, start: int = 0) -> Match | None:
        words = self._openers[self._entry]
        for at in range(start, len(tokens)):
            if (words is None or tokens[at].index in words) and (found := self.match(tokens, at)):
                return found
        return None

    def _run(self, entry: int, tokens: Tokens, start: int, *, whole: bool) -> Match | None:  # noqa: C901
        """One flat loop, because reading a message spends most of its time here."""
        steps, length = self._steps, len(tokens)
        seen: set[tuple[int, int]] = set()
        stack: list[tuple[int, int, tuple[tuple[str, int], ...]]] = [(entry, start, ())]
        while stack:
            step, at, marks = stack.pop()
            while True:
                op, argument, following = steps[step]
                if op == _FORK:
                    if (step, at) in seen:
                        break
                    seen.add((step, at))
                    word = tokens[at].index if at < length else _END
                    following = -1
                    for to, words in argument:
                        if words is None or word in words:
                            if following >= 0:
                                stack.append((following, at, marks))
                            following = to
                    if following < 0:
                        break
                elif op == _WORD:
                    if at >= length or tokens[at].norm != argument:
                        break
                    at += 1
                elif op == _NOT_CLASS:
                    words = argument.openers
                    if at < length and (words is None or tokens[at].index in words) and any(argument.ends(tokens, at)):
                        break
                elif op == _KIND:
                    if at >= length or tokens[at].kind not in argument:
                        break
                    at += 1
                elif op == _MARK:
                    marks = (*marks, (argument, at))
                elif op == _ADVANCE:
                    if (step, at) not in seen:
                        seen.add((step, at))
                        stack += [(following, end, marks) for end in argument(tokens, at)][::-1]
                    break
                elif op == _LOOK:
                    if bool(self._run(argument[0], tokens, at, whole=False)) != argument[1]:
                        break
                elif at == length or not whole:
                    edges = dict(marks)
                    return Match(tokens, start, at, {n: (edges[n], edges[f"/{n}"]) for n in edges if n[0] != "/"})
                else:
                    break
                step = following
        return None

    def _add(self, op: int, argument: Any, following: int, openers: Openers) -> int:
        self._steps.append((op, argument, following))
        self._openers.append(openers)
        return len(self._steps) - 1

    def _fork(self, branches: Sequence[int]) -> int:
        if len(branches) == 1:
            return branches[0]
        routes = tuple((to, self._openers[to]) for to in reversed(branches))
        return self._add(_FORK, routes, 0, union(tuple(words for _, words in routes)))

    def _compile(self, node: Node, following: int) -> int:
        """Builds backwards: returns the step that matches `node` and then goes on to `following`."""
        if node.op == "literal":
            for word in reversed(norms(node.text)):
                following = self._add(_WORD, word, following, frozenset([index_word(word)]))
            return following
        if node.op == "sequence":
            for child in reversed(node.children):
                following = self._compile(child, following)
            return following
        if kinds := _kinds(node):
            openers = union(tuple(class_openers(kind, {}) for kind in kinds))
            return self._add(_KIND, kinds, following, openers)
        if node.op == "choice":
            return self._fork([self._compile(child, following) for child in node.children])
        if node.op == "capture":
            closing = self._add(_MARK, f"/{node.text}", following, self._openers[following])
            inner = self._compile(node.children[0], closing)
            return self._add(_MARK, node.text, inner, self._openers[inner])
        if node.op in ("+", "*", "~"):
            return self._repeat(node, following)
        if node.op in ("!", "&"):
            return self._look_ahead(node.children[0], following, wanted=node.op == "&")
        edges = {"start": self._openers[following], "end": frozenset([_END])}
        openers = edges.get(node.text, class_openers(node.text, self._lexicon))
        return self._add(_ADVANCE, self._advance(node), following, openers)

    def _look_ahead(self, ahead: Node, following: int, *, wanted: bool) -> int:
        openers = self._openers[following]
        if not wanted and ahead.op == "class" and ahead.text in self._lexicon and ahead.text not in (*KINDS, *_TESTS):
            return self._add(_NOT_CLASS, self._lexicon[ahead.text], following, openers)
        if ahead not in self._look_aheads:
            self._look_aheads[ahead] = self._compile(ahead, 0)
        entry = self._look_aheads[ahead]
        return self._add(_LOOK, (entry, wanted), following, openers or (self._openers[entry] if wanted else None))

    def _repeat(self, node: Node, following: int) -> int:
        step = following
        for _ in range(int(node.text) - (node.op != "*")):
            more = self._compile(node.children[0], step)
            step = self._fork([following, more] if node.op == "~" else [more, following])
        return step if node.op == "*" else self._compile(node.children[0], step)

    def _advance(self, node: Node) -> Advance:
        if node.op == "any":
            return lambda tokens, at: (at + 1,) if at < len(tokens) and tokens[at].kind != "redacted" else ()
        if node.text in _TESTS:
            return _TESTS[node.text]
        if node.text not in self._lexicon:
            raise GrammarError(f"Unknown lexicon class <{node.text}>")
        return self._lexicon[node.text].ends


def _kinds(node: Node) -> frozenset[str]:
    """The kinds of token that a node such as `(<word> | <number>)` stands for, if that is all it does."""
    if node.op == "class":
        return frozenset([node.text]) & frozenset(KINDS)
    if node.op == "choice" or (node.op == "sequence" and len(node.children) == 1):
        kinds = [_kinds(child) for child in node.children]
        return frozenset().union(*kinds) if all(kinds) else frozenset()
    return frozenset()
