"""Turns memories, passages, state and summaries into the items of a prompt, so that none says what another does."""

import json
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from memories.language.terms import has_terms
from memories.language.values import normal_sentence
from memories.models import Kind, MemoryRecord, Session, StateEntry
from memories.prompt.layout import Item, Section
from memories.retrieval.masking import masked_text
from memories.retrieval.quotes import Quote
from memories.retrieval.results import MemoryResult, MessageResult, Result
from memories.retrieval.summaries import Summary

ELISION = "…"


def state_items(entries: Sequence[StateEntry]) -> list[Item]:
    return [
        Item(
            section=Section.STATE,
            text=f"{entry.key} = {json.dumps(entry.value, ensure_ascii=False)}",
            said_at=entry.updated_at,
            source="state",
            trace={"type": "state", "id": str(entry.id)},
        )
        for entry in entries
    ]


def summary_items(summary: Summary) -> list[Item]:
    items = [
        Item(
            section=Section.SUMMARY,
            text=line.text,
            said_at=line.said_at,
            source=line.role or "summary",
            speaker=line.name,
            said_in=frozenset(filter(None, [line.message_id])),
            trace={"type": "summary", "id": line.message_id and str(line.message_id), "order": order},
        )
        for order, line in enumerate(summary.lines)
    ]
    return sorted(items, key=lambda item: -summary.lines[item.trace["order"]].weight)


def name_in_trace(result: Result) -> dict[str, Any]:
    match = result.match
    return {"type": result.type, "id": str(match.id), "score": match.score, "signals": match.signals}


class Items:
    """Collects what is offered to the budget, best first, and what was not offered and why."""

    def __init__(self, session: Session | None) -> None:
        self.offered: list[Item] = []
        self.withheld: list[dict[str, Any]] = []
        self._session = session
        self._said: set[str] = set()
        self._quotes: list[Quote] = []

    def add_standing(self, records: Sequence[MemoryRecord], evidence: Mapping[UUID, list[Quote]]) -> None:
        for record in records:
            trace = {"type": "memory", "id": str(record.id)}
            self._add_memory(record, evidence.get(record.id, []), Section.PROFILE, trace)

    def add_results(self, results: Sequence[Result]) -> None:
        standing = {item.trace["id"]: item.trace for item in self.offered}
        shown_in_full = {result.match.id for result in results if isinstance(result, MessageResult)}
        sessions_heard = {result.session_id for result in results if not _is_summary(result)}
        for result in results:
            if str(result.match.id) in standing:
                standing[str(result.match.id)].update(name_in_trace(result))
            elif isinstance(result, MessageResult):
                self._add_passage(result)
            elif self._is_covered(result, shown_in_full, sessions_heard):
                self.withhold(result, "already_in_prompt")
            else:
                self._add_memory(result.record, result.evidence, Section.MEMORIES, name_in_trace(result))

    def withhold(self, result: Result, reason: str) -> None:
        self.withheld.append({**name_in_trace(result), "reason": reason})

    def _is_covered(self, result: MemoryResult, shown_in_full: set[UUID], sessions_heard: set[str | None]) -> bool:
        record = result.record
        if record.kind == Kind.SUMMARY:
            own = self._session is not None and record.session_id == self._session.id
            return own or (result.session_id is not None and result.session_id in sessions_heard)
        return not _doubt(record) and any(quote.message_id in shown_in_full for quote in result.evidence)

    def _add_memory(self, record: MemoryRecord, quotes: list[Quote], section: Section, trace: dict[str, Any]) -> None:
        doubt = _doubt(record)
        is_summary = record.kind == Kind.SUMMARY
        item = Item(
            section=Section.DOUBTS if doubt else section,
            text=record.content,
            said_at=record.last_confirmed_at,
            source="summary" if is_summary else record.source,
            confidence=record.confidence,
            doubt=doubt,
            # The turn that said it cannot say that it is in doubt.
            said_in=frozenset(() if doubt else (quote.message_id for quote in quotes)),
            trace={**trace, "revision": record.revision},
        )
        if self._offer(item) and not is_summary:
            self._quotes += quotes

    def _add_passage(self, result: MessageResult) -> None:
        text, message = result.content, result.message
        for quote in self._quotes:
            if quote.message_id == message.id:
                quoted = masked_text(message.content, result.masks, quote.start, quote.end).text
                text = text.replace(quoted, ELISION) if quoted else text
        if text != result.content and not has_terms(text):
            return self.withhold(result, "already_in_prompt")
        item = Item(
            section=Section.EARLIER,
            text=text,
            said_at=message.local_time,
            source=message.role,
            speaker=message.name,
            said_in=frozenset([message.id]),
            trace={**name_in_trace(result), "start": result.match.start, "end": result.match.end},
        )
        self._offer(item)
        return None

    def _offer(self, item: Item) -> bool:
        said = f"{item.speaker} {normal_sentence(item.text)}"
        if said in self._said:
            self.withheld.append({**item.trace, "reason": "already_in_prompt"})
            return False
        self._said.add(said)
        self.offered.append(item)
        return True


def _is_summary(result: Result) -> bool:
    return isinstance(result, MemoryResult) and result.record.kind == Kind.SUMMARY


def _doubt(record: MemoryRecord) -> str:
    flags = vars(record)
    return "disputed" if flags["disputed"] else "reconfirm" if flags["needs_review"] else ""
