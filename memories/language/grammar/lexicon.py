"""Named classes of words and phrases."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from memories.language.grammar.tokens import Token, index_word, norms

Entries = Iterable[str] | Mapping[str, Iterable[str]]


class WordClass:
    """Phrases, each with a canonical form. In a plain list every phrase is its own."""

    def __init__(self) -> None:
        self._canonical: dict[tuple[str, ...], str] = {}
        self._lengths: dict[str, list[int]] = {}

    def add(self, entries: Entries) -> None:
        """A canonical form is not a wording unless it is listed as one."""
        groups = entries if isinstance(entries, Mapping) else {phrase: [phrase] for phrase in entries}
        for canonical, phrases in groups.items():
            for phrase in phrases:
                words = norms(phrase)
                self.__dict__.pop("openers", None)
                self._canonical.setdefault(words, canonical)
                self._lengths[words[0]] = sorted({len(words), *self._lengths.get(words[0], ())}, reverse=True)

    @cached_property
    def openers(self) -> frozenset[str] | None:
        """The index words that an entry can begin with, once the class is complete. None would mean any word."""
        return frozenset(map(index_word, self._lengths))

    def __iter__(self) -> Iterator[str]:
        return (" ".join(words) for words in list(self._canonical))

    def __contains__(self, phrase: str) -> bool:
        return norms(phrase) in self._canonical

    def canonical(self, phrase: str | Sequence[Token]) -> str | None:
        """The canonical form, if the whole phrase is an entry."""
        return self._canonical.get(norms(phrase) if isinstance(phrase, str) else tuple(t.norm for t in phrase))

    def ends(self, tokens: Sequence[Token], start: int) -> Iterator[int]:
        """Where the entries that begin at `start` end, longest first."""
        if start < len(tokens):
            for length in self._lengths.get(tokens[start].norm, ()):
                end = start + length
                if length == 1 or (end <= len(tokens) and tuple(t.norm for t in tokens[start:end]) in self._canonical):
                    yield end

    def occurs_in(self, tokens: Sequence[Token]) -> bool:
        words = self.openers
        return any(any(self.ends(tokens, at)) for at, t in enumerate(tokens) if words is None or t.index in words)
