"""Who gets the tokens. Each part first gets its share; what one leaves unused passes to the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from uuid import UUID

from memories.prompt.layout import Item, Section, frame, heading, line, render
from memories.prompt.turns import Group, StoredTurn
from memories.providers.token_counting import Count

HISTORY = "history"
HISTORY_SHARE = 0.25
SUMMARY_SHARE = 0.1
# In the order in which they are served.
SHARES = {
    Section.PROFILE: 0.15,
    Section.DOUBTS: 0.05,
    Section.STATE: 0.1,
    Section.MEMORIES: 0.15,
    Section.EARLIER: 0.2,
}

Summarise = Callable[[int], Sequence[Item]]


class BudgetTooSmall(Exception):
    def __init__(self, needed: int) -> None:
        super().__init__(f"The latest message alone takes {needed} tokens.")
        self.needed = needed


@dataclass(frozen=True)
class Prompt:
    text: str
    turns: list[StoredTurn]
    items: list[Item]
    left_out: list[tuple[Item, str]]
    shares: dict[str, int]
    tokens: int


def fit(
    *,
    max_tokens: int,
    items: Sequence[Item],
    history: Sequence[Group],
    summarise: Summarise | None,
    language: str,
    count: Count,
) -> Prompt:
    """`items` come best first and `history` oldest first. `summarise` covers the turns before a position."""
    draft = _Draft(max_tokens, list(history), language, count)
    draft.take_latest_turn()
    room = draft.room
    draft.take_turns(int(room * HISTORY_SHARE))
    reserve = int(room * SUMMARY_SHARE) if summarise and draft.first_position else 0
    # In a small budget no section's share holds a line, and the profile would crowd out what was asked for.
    draft.take_items([max(items, key=_score)] if any(map(_score, items)) else [], draft.room - reserve)
    for section, share in SHARES.items():
        draft.take_items([i for i in items if i.section == section], min(int(room * share), draft.room - reserve))
    draft.take_items(items, draft.room - reserve)
    # If the rest of the conversation fits verbatim, the room kept for its summary is not needed.
    rest = sum(group.tokens for group in draft.older)
    draft.take_turns(
        draft.room - (0 if rest <= draft.room and history and not history[0].turns[0].position else reserve)
    )
    if summarise and draft.first_position:
        summary = summarise(draft.first_position)
        draft.take_items(summary, draft.room)
        items = [*items, *summary]
    draft.take_items(items, draft.room)
    return draft.finish(items)


def _score(item: Item) -> float:
    return float(item.trace.get("score", 0))


class _Draft:
    def __init__(self, max_tokens: int, older: list[Group], language: str, count: Count) -> None:
        self.max_tokens, self.language, self.count = max_tokens, language, count
        self.older = older
        self.items: list[Item] = []
        self.groups: list[Group] = []
        self.verbatim: set[UUID] = set()
        self._line_tokens: dict[Item, int] = {}
        self._frame_tokens = count(frame("", language))
        self._heading_tokens = {section: count(heading(section, language)) for section in Section}
        self.room = max_tokens

    @property
    def first_position(self) -> int:
        return self.groups[0].turns[0].position if self.groups else 0

    def take_latest_turn(self) -> None:
        if self.older and self.older[-1].tokens > self.max_tokens:
            raise BudgetTooSmall(self.older[-1].tokens)
        self.take_turns(self.older[-1].tokens if self.older else 0)

    def take_turns(self, allowance: int) -> None:
        """The history has no gaps, so it stops at the first turn that does not fit."""
        while self.older and self.older[-1].tokens <= allowance:
            group = self.older.pop()
            self.groups.insert(0, group)
            self.verbatim.update(turn.id for turn in group.turns)
            allowance -= group.tokens
        self.items = [item for item in self.items if not item.said_in & self.verbatim]
        self.room = self.max_tokens - sum(group.tokens for group in self.groups) - self._text_tokens()

    def take_items(self, offered: Sequence[Item], allowance: int) -> None:
        taken, opened = set(self.items), {item.section for item in self.items}
        for item in offered:
            if item in taken or self._repeats(item):
                continue
            cost = self._tokens_of(item)
            if item.section not in opened:
                cost += self._heading_tokens[item.section]
            # The frame serves every section, so it comes out of no one's share.
            framing = 0 if self.items else self._frame_tokens
            if cost <= allowance and cost + framing <= self.room:
                self.items.append(item)
                opened.add(item.section)
                allowance -= cost
                self.room -= cost + framing

    def _tokens_of(self, item: Item) -> int:
        if item not in self._line_tokens:
            self._line_tokens[item] = self.count(line(item, self.language))
        return self._line_tokens[item]

    def _text_tokens(self) -> int:
        return self._frame_tokens + sum(map(self._section_tokens, Section)) if self.items else 0

    def _section_tokens(self, section: Section) -> int:
        lines = sum(self._tokens_of(item) for item in self.items if item.section == section)
        return lines and lines + self._heading_tokens[section]

    def _repeats(self, item: Item) -> bool:
        if item.said_in & self.verbatim:
            return True
        summarises = item.section is Section.SUMMARY
        overlapping = (other for other in self.items if not item.said_in.isdisjoint(other.said_in))
        return any((other.section is Section.SUMMARY) != summarises for other in overlapping)

    def finish(self, offered: Sequence[Item]) -> Prompt:
        history = sum(group.tokens for group in self.groups)
        self.items = [item for item in offered if item in self.items]
        # A text's tokens are not quite the sum of its lines', so the whole has the last word.
        while (tokens := history + self.count(text := render(self.items, self.language))) > self.max_tokens:
            self.items.pop()
        sections = {section.value: self._section_tokens(section) for section in Section}
        left_out = [
            (item, "already_in_prompt" if self._repeats(item) else "no_room")
            for item in offered
            if item not in self.items
        ]
        turns = [turn for group in self.groups for turn in group.turns]
        return Prompt(text, turns, self.items, left_out, {**sections, HISTORY: history}, tokens)
