"""Turns a short answer to the assistant's question into the statement that it makes."""

from collections.abc import Iterator
from dataclasses import replace

from memories.language.english.clauses import Clause, strip
from memories.language.english.spelling import respell, spell_out
from memories.language.english.vocabulary import GRAMMAR, LEXICON, fits, starts
from memories.language.grammar.patterns import Match, Tokens
from memories.language.grammar.sentences import Sentence
from memories.language.grammar.tokens import Token, tokenize

_FIRST_PERSON = {"your": "my", "you": "me", "yourself": "myself"}


def statements(answer: Clause, question: Sentence) -> Iterator[Clause]:
    """What the answer may mean, likeliest first. Each keeps the answer's own words as its evidence."""
    asked = [token for token in respell(question.tokens) if token.norm not in LEXICON["adverb"]]
    short = fits("short_answer", answer.core)
    if short and not LEXICON["non_answer"].canonical(short["answer"]):
        for rule in GRAMMAR.rules("question"):
            if match := rule.pattern.search(asked):
                before, _, after = rule.fields["means"].partition("{answer}")
                words = [*_words(before, match, answer), *short["answer"], *_words(after, match, answer)]
                yield replace(answer, words=words, core=words)


def confirmation(tokens: Tokens, question: Sentence) -> Clause | None:
    """What a leading "yes" or "no" affirms or denies."""
    reply = starts("yes_or_no", tokens)
    if reply is None:
        return None
    asked = respell(question.tokens)
    answer = Clause(tokens[: reply.end])
    for rule in GRAMMAR.rules("yes_no"):
        if (match := rule.pattern.search(asked)) and not starts("question_word", asked):
            clause = strip(_words(rule.fields["yes" if reply["yes"] else "no"], match, answer))
            if reply["no"] and any(token.norm == "still" for token in asked):
                clause.marks.add("change")
            return replace(clause, tokens=answer.tokens)
    return None


def _words(template: str, match: Match, answer: Clause) -> list[Token]:
    parts = {name: spell_out(match[name]) for name in match.captures}
    text = template.format(**parts, preposition="in" if parts.get("verb") == "live" else "at")
    start = answer.tokens[0].start
    words = [
        replace(t, text=_FIRST_PERSON.get(t.norm, t.text), norm=_FIRST_PERSON.get(t.norm, t.norm))
        for t in tokenize(text)
    ]
    return [replace(token, start=start, end=start) for token in respell(words)]
