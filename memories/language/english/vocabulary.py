"""The English grammar, with the word classes that follow from its data or from spelling alone."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from memories.language.english import verbs
from memories.language.grammar.lexicon import WordClass
from memories.language.grammar.patterns import Match, Tokens
from memories.language.grammar.rules import Grammar
from memories.language.grammar.tokens import DIGITS, Token

_VERB_CLASSES = ("activity", "routine", "milestone", "happening", "planned", "aspiring", "assisting", "verb")
_FUNCTION_CLASSES = ("determiner", "preposition", "auxiliary", "subordinator", "pointer", "connective")


class SpelledClass(WordClass):
    """The single tokens that are spelled a certain way."""

    def __init__(self, spelling: str, *, numeric: bool) -> None:
        super().__init__()
        self._spelling = re.compile(spelling)
        self.openers = frozenset([DIGITS]) if numeric else None

    def ends(self, tokens: Sequence[Token], start: int) -> Iterator[int]:
        if start < len(tokens) and self._spelling.fullmatch(tokens[start].norm[:100]):
            yield start + 1


def _load() -> Grammar:
    grammar = Grammar(Path(__file__).parent / "data")
    lexicon = grammar.lexicon

    def extend(name: str, entries: dict[str, list[str]] | list[str]) -> None:
        lexicon.setdefault(name, WordClass()).add(entries)

    # A phrase written with "am" or "an" must match tokens in which these became "is" and "a".
    for words in list(lexicon.values()):
        for phrase in words:
            folded = " ".join(lexicon["same_word"].canonical(word) or word for word in phrase.split())
            words.add({words.canonical(phrase) or phrase: [folded]})
    irregular = grammar.tables["irregular_past"]
    for name in _VERB_CLASSES:
        bases = list(lexicon[name])
        extend("verb", bases)
        for ending, forms in (
            ("s", {verb: [verbs.third_person(verb)] for verb in bases}),
            ("past", {verb: irregular.get(verb) or verbs.past_forms(verb) for verb in bases}),
            ("ing", {verb: verbs.ing_forms(verb) for verb in bases}),
        ):
            for target in (f"{name}_{ending}", f"verb_{ending}", "verb_form"):
                extend(target, forms)
    extend("passing_verb_s", [verbs.third_person(verb) for verb in lexicon["passing_verb"]])
    for name in _FUNCTION_CLASSES:
        extend("stop", list(lexicon[name]))
    for table in ("spelled", "numeric"):
        for name, spelling in grammar.tables[table].items():
            lexicon[name] = SpelledClass(spelling, numeric=table == "numeric")
    return grammar


GRAMMAR = _load()
LEXICON = GRAMMAR.lexicon


def fits(pattern: str, tokens: Tokens) -> Match | None:
    return GRAMMAR.pattern(pattern).fullmatch(tokens)


def starts(pattern: str, tokens: Tokens, at: int = 0) -> Match | None:
    return GRAMMAR.pattern(pattern).match(tokens, at)


def finds(pattern: str, tokens: Tokens, start: int = 0) -> Match | None:
    return GRAMMAR.pattern(pattern).search(tokens, start)


def class_within(name: str, tokens: Tokens) -> str:
    """The canonical form of the first entry of a class among these tokens, or nothing."""
    words = LEXICON[name]
    found = (words.canonical(tokens[at:end]) for at in range(len(tokens)) for end in words.ends(tokens, at))
    return next(found, None) or ""
