"""The Chinese grammar, and the common ways of asking it about tokens."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from memories.language.grammar.lexicon import WordClass
from memories.language.grammar.patterns import Match, Tokens
from memories.language.grammar.rules import Grammar, Rule

GRAMMAR = Grammar(Path(__file__).parent / "data")

# These are tables, not plain lexicon classes, so that a key can be turned back into a word.
for _name in ("relation", "pet", "attribute", "favorite", "product"):
    GRAMMAR.lexicon.setdefault(_name, WordClass()).add(GRAMMAR.tables[f"{_name}s"])

GRAMMAR.lexicon["any_adverb"] = WordClass()
for _name in ("now", "past", "hedge", "also", "adverb", "intention"):
    GRAMMAR.lexicon["any_adverb"].add(GRAMMAR.tables["adverbs"][_name])
    GRAMMAR.lexicon.setdefault(_name, WordClass()).add(GRAMMAR.tables["adverbs"][_name])


def canonical(word_class: str, phrase: Tokens | str) -> str:
    """The entry's canonical form, or nothing if the whole phrase is not an entry."""
    return GRAMMAR.lexicon[word_class].canonical(phrase) or ""


def has(word_class: str, tokens: Tokens) -> bool:
    return GRAMMAR.lexicon[word_class].occurs_in(tokens)


def opening(word_class: str, tokens: Tokens, start: int = 0) -> Tokens:
    """The longest entry that begins at `start`."""
    return tokens[start : next(GRAMMAR.lexicon[word_class].ends(tokens, start), start)]


def closing(word_class: str, tokens: Tokens) -> Tokens:
    """The longest entry that the tokens end with."""
    for length in _lengths_by_last_word(word_class).get(tokens[-1].norm, ()) if tokens else ():
        if length <= len(tokens) and canonical(word_class, tokens[-length:]):
            return tokens[-length:]
    return ()


@cache
def _lengths_by_last_word(word_class: str) -> dict[str, list[int]]:
    lengths: dict[str, set[int]] = {}
    for entry in map(str.split, GRAMMAR.lexicon[word_class]):
        lengths.setdefault(entry[-1], set()).add(len(entry))
    return {word: sorted(found, reverse=True) for word, found in lengths.items()}


def entries(word_class: str, tokens: Tokens) -> list[Tokens]:
    """The longest entry at each place where one begins."""
    return [entry for start in range(len(tokens)) if (entry := opening(word_class, tokens, start))]


def matching(group: str, tokens: Tokens) -> Iterator[tuple[Rule, Match]]:
    """The rules that match, in order. A rule's `cue` lists characters of which it needs one, to spare the matcher."""
    present = {token.norm for token in tokens}
    for rule in _alternatives(group):
        cue = rule.fields.get("cue")
        if (not cue or not present.isdisjoint(cue)) and (match := rule.pattern.fullmatch(tokens)):
            yield rule, match


@cache
def _alternatives(group: str) -> list[Rule]:
    """Each wording as a rule of its own, so that one whose value fails its check does not hide the next."""
    rules = []
    for rule in GRAMMAR.rules(group):
        sources = rule.fields["pattern"]
        rules += [rule] if isinstance(sources, str) else [Rule(GRAMMAR.compile(s), rule.fields) for s in sources]
    return rules


def whole(pattern: str, tokens: Tokens) -> Match | None:
    return GRAMMAR.pattern(pattern).fullmatch(tokens)


def prefix(pattern: str, tokens: Tokens, start: int = 0) -> Match | None:
    return GRAMMAR.pattern(pattern).match(tokens, start)


def first_wording(table: str, key: str) -> str:
    wordings: list[str] = GRAMMAR.tables[table].get(key, [""])
    return wordings[0]
