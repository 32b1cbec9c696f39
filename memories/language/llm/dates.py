"""Relative dates are resolved here, against the message's own day and zone, because models miscount."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from memories.language.chinese.dates import find_dates
from memories.language.english.dates import resolve
from memories.language.english.spelling import respell
from memories.language.grammar.tokens import tokenize


@dataclass(frozen=True)
class SaidDate:
    typed: str
    label: str
    first: date
    last: date

    def pinned_in(self, text: str) -> str:
        """The text with "next Friday" replaced, so that it stays true."""
        return re.sub(re.escape(self.typed), lambda _: self.label, text, count=1, flags=re.IGNORECASE)

    def start(self, sent_at: datetime) -> datetime:
        return datetime.combine(self.first, time(), sent_at.tzinfo)

    def end(self, sent_at: datetime) -> datetime:
        return datetime.combine(self.last + timedelta(1), time(), sent_at.tzinfo)


def dates_in(text: str, *, today: date, past: bool) -> list[SaidDate]:
    found = [
        SaidDate(text[m.start : m.end], m.period.label + m.rest, m.period.first, m.period.last)
        for m in find_dates(text, today=today, past=past)
    ]
    for token in respell(list(tokenize(text))):
        if token.kind == "time" and (when := resolve(token, today, past=past)).period:
            found.append(SaidDate(text[token.start : token.end], when.phrase, when.period.first, when.period.last))
    return [said for said in found if date.min.year < said.first.year and said.last.year < date.max.year]
