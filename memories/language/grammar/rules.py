"""Loads a language's lexicon, named patterns and rules from TOML."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memories.language.grammar.lexicon import WordClass
from memories.language.grammar.patterns import Match, Pattern, Tokens


@dataclass(frozen=True)
class Rule:
    pattern: Pattern
    fields: Mapping[str, Any]


class Grammar:
    """Every `*.toml` under a directory, merged. Patterns compile on first use, which keeps imports quick."""

    def __init__(self, directory: Path) -> None:
        self.lexicon: dict[str, WordClass] = {}
        self.tables: dict[str, Any] = {}
        self._named: dict[str, str] = {}
        self._sources: dict[str, list[dict[str, Any]]] = {}
        self._patterns: dict[str, Pattern] = {}
        self._rules: dict[str, list[Rule]] = {}
        for path in sorted(directory.rglob("*.toml")):
            data = tomllib.loads(path.read_text(encoding="utf-8"))
            for name, entries in data.get("lexicon", {}).items():
                self.lexicon.setdefault(name, WordClass()).add(entries)
            self._named |= {name: _either(source) for name, source in data.get("patterns", {}).items()}
            self.tables |= data.get("tables", {})
            for fields in data.get("rule", []):
                self._sources.setdefault(fields.get("group", "fact"), []).append(fields)

    def pattern(self, name: str) -> Pattern:
        """One of the `[patterns]`."""
        if name not in self._patterns:
            self._patterns[name] = Pattern(self._named[name], self.lexicon, self._named)
        return self._patterns[name]

    def compile(self, source: str) -> Pattern:
        return Pattern(source, self.lexicon, self._named)

    def rules(self, group: str = "fact") -> list[Rule]:
        if group not in self._rules:
            self._rules[group] = [
                Rule(Pattern(_either(fields["pattern"]), self.lexicon, self._named), fields)
                for fields in self._sources[group]
            ]
        return self._rules[group]

    def matches(self, group: str, tokens: Tokens) -> Iterator[tuple[Rule, Match]]:
        """The group's rules that match all of the tokens, in order."""
        present = {token.index for token in tokens}
        for rule in self.rules(group):
            if match := rule.pattern.fullmatch(tokens, present):
                yield rule, match


def _either(source: str | list[str]) -> str:
    return source if isinstance(source, str) else " | ".join(source)
