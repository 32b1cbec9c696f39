"""Recognises the turns that a client sends again, as those do that send their whole window each time.

Such a turn keeps its first time, so it is a replay and cannot bring an outdated or removed fact back. One message
alone is said anew.
"""

from collections.abc import Sequence
from itertools import takewhile

from memories.models import Message, Role, Session
from tenants.statements import columns_of, listed, select_rows

# A client puts these before whatever part of the conversation it sends.
PROMPT_ROLES = (Role.SYSTEM, Role.DEVELOPER)
FEWEST_REPEATED = 2
MOST_LOOKED_BACK = 2000

_TURNS = f"""FROM {Message._meta.db_table}
    WHERE tenant_id = %(tenant)s AND session_id = %(session)s AND role NOT IN {listed(PROMPT_ROLES)}"""
_LAST_TURNS = f"SELECT {columns_of(Message)} {_TURNS} ORDER BY position DESC LIMIT %(count)s"
_TURNS_FROM_TEXT = f"""SELECT {columns_of(Message)} {_TURNS}
    AND position >= (SELECT max(position) {_TURNS} AND position >= %(oldest)s AND content = %(text)s)
    ORDER BY position LIMIT %(count)s"""


def last_turns(session: Session, count: int) -> list[Message]:
    if not session.next_position or not count:
        return []
    return select_rows(Message, _LAST_TURNS, session=session.id, count=count)[::-1]


def originals_of(sent: Sequence[Message], *, session: Session, tail: Sequence[Message]) -> Sequence[Message]:
    """The stored turns that `sent` begins by repeating. `tail` holds as many of the session's last."""
    stored, said = [_words(turn) for turn in tail], [_words(turn) for turn in sent]
    for size in range(len(tail), FEWEST_REPEATED - 1, -1):
        if stored[-size:] == said[:size]:
            return tail[-size:]
    return _before_branch(sent, session) if tail else []


def _before_branch(sent: Sequence[Message], session: Session) -> Sequence[Message]:
    """After an edit or a regenerated answer, the window no longer ends as the session does.

    The user's last message is left out, as people do say a thing twice and get the same answer.
    """
    earlier = sent[: max((at for at, turn in enumerate(sent) if turn.role == Role.USER), default=0)]
    if len(earlier) < FEWEST_REPEATED:
        return []
    values = {"oldest": session.next_position - MOST_LOOKED_BACK, "text": earlier[0].content, "count": len(earlier)}
    pairs = zip(select_rows(Message, _TURNS_FROM_TEXT, session=session.id, **values), earlier, strict=False)
    same = [original for original, _ in takewhile(lambda pair: _words(pair[0]) == _words(pair[1]), pairs)]
    return same if len(same) >= FEWEST_REPEATED else []


def _words(turn: Message) -> tuple[str, str, str]:
    return turn.role, turn.name, turn.content
