"""Decides which entries a search may score. Every arm of the ranker starts from these, and from nothing else."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import Aggregate, BinaryField, QuerySet
from numpy.typing import NDArray

from memories.models import IndexState, MemoryRecord, Message, Session, index_key
from memories.ranking import Candidates, Index
from memories.retrieval.filters import Conditions
from memories.retrieval.index_cache import index_cache
from memories.retrieval.loading import ANY_SESSION, Label, microseconds
from memories.retrieval.request import MEMORIES, MESSAGES, SearchRequest
from tenants.actors import Actor
from tenants.models import Namespace
from tenants.services.namespaces import namespaces_for_read
from tenants.services.owners import find_user
from tenants.statements import columns_of, select_rows, select_values

_SESSION = f"""SELECT id FROM {Session._meta.db_table}
    WHERE tenant_id = %(tenant)s AND user_id = %(user)s AND external_id = %(name)s"""


@dataclass(frozen=True)
class Reach:
    """Whose rows a search covers, and which of them."""

    user_id: UUID | None
    """None for shared knowledge alone, and for a user who was never seen."""
    namespace_ids: frozenset[UUID] | None
    namespace_names: dict[UUID, str]
    candidates: list[Candidates]


def find_reach(
    *, actor: Actor, request: SearchRequest, conditions: Conditions | None, space: tuple[str, int], now: datetime
) -> Reach:
    user = find_user(actor=actor, user_id=request.user_id) if request.user_id else None
    user_id = user.id if user and not user.erased_at else None
    namespace_ids = actor.namespace_ids
    if request.namespaces is not None:
        namespace_ids = frozenset(named.id for named in namespaces_for_read(actor=actor, names=request.namespaces))
    namespaces = select_values(
        f"SELECT id, name, half_life_days FROM {Namespace._meta.db_table} WHERE tenant_id = %(tenant)s"
    )
    half_lives = {index_key(namespace_id): days for namespace_id, _, days in namespaces}
    sessions = [ANY_SESSION]
    if user_id and request.session_id:
        sessions += (index_key(id) for (id,) in select_values(_SESSION, user=user_id, name=request.session_id))

    candidates = []
    for state in _index_states(user_id):
        index = index_cache().current(state, space=space, half_lives=half_lives)
        eligible = index.alive & _in_force(index, request.as_of, now)
        eligible &= np.where(index.is_memory, MEMORIES in request.include, MESSAGES in request.include)
        eligible &= np.isin(index.labels(Label.ONLY_SESSION), sessions)
        if namespace_ids is not None:
            eligible &= np.isin(index.labels(Label.NAMESPACE), [index_key(each) for each in namespace_ids])
        if conditions and eligible.any():
            eligible &= np.isin(index.labels(Label.ROW), _matching(state.user_id, request, conditions))
        if eligible.any():
            candidates.append(Candidates(index, eligible))
    return Reach(user_id, namespace_ids, {namespace_id: name for namespace_id, name, _ in namespaces}, candidates)


def _index_states(user_id: UUID | None) -> list[IndexState]:
    """The user's own, then that of shared knowledge."""
    return select_rows(
        IndexState,
        f"""SELECT {columns_of(IndexState)} FROM {IndexState._meta.db_table}
        WHERE tenant_id = %(tenant)s AND (user_id = %(user)s OR user_id IS NULL) ORDER BY user_id NULLS LAST""",
        user=user_id,
    )


def _in_force(index: Index, as_of: datetime | None, now: datetime) -> NDArray[np.bool_]:
    if as_of is None:
        return index.labels(Label.CURRENT_UNTIL) > microseconds(now)
    then = microseconds(as_of)
    return (index.labels(Label.HELD_FROM) <= then) & (index.labels(Label.HELD_UNTIL) > then)


def _matching(owner_id: UUID | None, request: SearchRequest, conditions: Conditions) -> NDArray[np.int64]:
    """The `index_key` of each row, which is the second half of its id."""
    ids = b""
    if MEMORIES in request.include:
        ids += _joined_ids(MemoryRecord.objects.filter(conditions.memories, user=owner_id))
    if MESSAGES in request.include and owner_id and conditions.messages is not None:
        ids += _joined_ids(Message.objects.filter(conditions.messages, user=owner_id))
    return np.frombuffer(ids, dtype=">i8")[1::2].astype(np.int64)


def _joined_ids(rows: QuerySet[Any]) -> bytes:
    """Thousands of UUID objects would take longer to build than the search takes."""
    joined = Aggregate("id", template="string_agg(uuid_send(%(expressions)s), '')", output_field=BinaryField())
    return bytes(rows.aggregate(ids=joined)["ids"] or b"")
