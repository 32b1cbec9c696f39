"""The five history strategies: which of a session's latest turns may go into a prompt verbatim."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from memories.language.echoes import RECALL_OPEN
from memories.models import Message, Role, Session
from memories.prompt.turns import Group, StoredTurn, group_turns, last_exchanges
from memories.providers.token_counting import Count
from memories.retrieval.context.request import ContextRequest
from memories.retrieval.masking import Mask, masked_text, masks_of
from memories.retrieval.tool_calls import served_calls
from tenants.models import HistoryStrategy
from tenants.statements import columns_of, select_rows

FIRST_PAGE, LARGEST_FIRST_PAGE = 24, 200
USUAL_TOKENS = 30
FILLING = (HistoryStrategy.BUFFER, HistoryStrategy.SUMMARY_BUFFER)
SUMMARISING = (HistoryStrategy.SUMMARY, HistoryStrategy.SUMMARY_BUFFER)
# The agent brings its own system prompt.
_TURNS_BEFORE = f"""SELECT {columns_of(Message)} FROM {Message._meta.db_table}
    WHERE tenant_id = %(tenant)s AND session_id = %(session)s AND position < %(before)s
        AND role NOT IN ('{Role.SYSTEM}', '{Role.DEVELOPER}') ORDER BY position DESC LIMIT %(size)s"""


def recent_groups(session: Session, strategy: str, request: ContextRequest, count: Count) -> Sequence[Group]:
    """It reads back only as far as the budget could reach, so a long session costs no more than a short one."""
    limit = request.max_tokens
    if strategy == HistoryStrategy.SUMMARY_BUFFER:
        limit = min(limit, request.history_tokens)
    turns: list[StoredTurn] = []
    size = min(max(FIRST_PAGE, limit // USUAL_TOKENS if strategy in FILLING else 0), LARGEST_FIRST_PAGE)
    count = cache(count)  # A page can hold the call of a later page's result, so each regroups them all.
    while True:
        before = turns[0].position if turns else session.next_position
        page = select_rows(Message, _TURNS_BEFORE, session=session.id, before=before, size=size)
        masks = masks_of(page, stale_echoes=any(message.held for message in page))
        calls = served_calls(page)
        turns[:0] = [_turn(message, masks.get(message.id, []), calls[message.id]) for message in reversed(page)]
        groups = group_turns(turns, count)
        chosen = _within(_by_strategy(groups, strategy, request), limit)
        if len(page) < size or len(chosen) < len(groups):
            return chosen
        size = 2 * len(turns)


def _by_strategy(groups: Sequence[Group], strategy: str, request: ContextRequest) -> Sequence[Group]:
    if strategy == HistoryStrategy.SUMMARY:
        return groups[-1:]
    if strategy == HistoryStrategy.RETRIEVAL:
        return last_exchanges(groups, 1)
    return last_exchanges(groups, request.window) if strategy == HistoryStrategy.WINDOW else groups


def _within(groups: Sequence[Group], limit: int) -> Sequence[Group]:
    """The latest is kept whatever it takes; whether it fits is the budget's to say."""
    total = 0
    for taken, group in enumerate(reversed(groups)):
        total += group.tokens
        if total > limit and taken:
            return groups[-taken:]
    return groups


def _turn(message: Message, masks: Sequence[Mask], tool_calls: Sequence[dict[str, Any]]) -> StoredTurn:
    # A change is part of the conversation's own thread, so only what was removed or is held for review is masked here.
    hidden = ("removed", "held", "pending") if message.held else ("removed",)
    removed = [mask for mask in masks if mask.reason in hidden]
    verbatim = not removed and RECALL_OPEN not in message.content
    return StoredTurn(
        id=message.id,
        position=message.position,
        role=message.role,
        content=message.content if verbatim else masked_text(message.content, removed).text,
        name=message.name,
        tool_calls=tuple(tool_calls),
        tool_call_id=message.tool_call_id,
    )
