"""Whose an item is, and where its parts are in its MemoryRecord.

`content` is the value as JSON text, since jsonb would rewrite its numbers. `tags` are the labels, with `OWNER` in place
of the owner's user_id, and `key` is the key. `metadata` has `search_text` and `ttl_seconds`.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from memories.digests import digest
from memories.models import Kind, MemoryRecord, Status, has_status
from memories.retrieval.records import visible_memories
from tenants.actors import Actor
from tenants.models import DEFAULT_NAMESPACE
from tenants.rights import Scope
from tenants.services.namespaces import namespaces_for_read
from tenants.services.owners import find_user

OWNER = "{user_id}"
DEFAULT_USER_AT = 1


@dataclass(frozen=True, kw_only=True)
class Store:
    """A namespace, and the rule that finds a user among an item's labels. Labels that name none are shared."""

    namespace: str = DEFAULT_NAMESPACE
    user_at: int | None = DEFAULT_USER_AT
    shared_roots: Sequence[str] = ()

    def user_of(self, labels: Sequence[str]) -> str | None:
        if self.user_at is None or len(labels) <= self.user_at or labels[0] in self.shared_roots:
            return None
        return labels[self.user_at]

    def stored_labels(self, labels: Sequence[str]) -> list[str]:
        user_id = self.user_of(labels)
        return [OWNER if label == user_id else label for label in labels]

    def owned_by_this_rule(self) -> Q:
        """Without it, a caller could choose another rule to plant an item under someone else's labels."""
        if self.user_at is None:
            return Q(user=None)
        rooted = Q(tags__0__in=self.shared_roots)
        shared = Q(user=None) & (rooted | Q(tags__len__lte=self.user_at))
        return shared | (Q(**{f"tags__{self.user_at}": OWNER}) & ~rooted)


@dataclass(frozen=True)
class Item:
    record: MemoryRecord
    labels: list[str]
    score: float | None = None

    @classmethod
    def of(cls, record: Any, score: float | None = None) -> "Item":
        """For a row of `items_under`."""
        return cls(record, given_labels(record.tags, record.owner_name), score)

    @property
    def value(self) -> Any:
        return json.loads(self.record.content)


def given_labels(stored: Sequence[str], user_id: str | None) -> list[str]:
    return [user_id if label == OWNER and user_id else label for label in stored]


def seat_of(stored_labels: Sequence[str], key: str) -> str:
    return digest("item", json.dumps([stored_labels, key]))


def live_items(now: datetime) -> Q:
    return Q(kind=Kind.ITEM) & has_status(Status.ACTIVE, now)


def items_under(actor: Actor, store: Store, prefix: Sequence[str]) -> QuerySet[Any]:
    """With `owner_name`."""
    actor.require(Scope.READ)
    namespaces = namespaces_for_read(actor=actor, names=[store.namespace], field="namespace")
    records = visible_memories(actor).filter(
        live_items(timezone.now()), store.owned_by_this_rule(), namespace__in=namespaces
    )
    if (user_id := store.user_of(prefix)) is not None:
        user = find_user(actor=actor, user_id=user_id)
        records = records.filter(user=user) if user else records.none()
    for place, label in enumerate(prefix):
        at = f"tags__{place}"
        records = records.filter(Q(**{at: label}) | Q(**{at: OWNER}, user__external_id=label))
    return records.annotate(owner_name=F("user__external_id"))


def find_item(actor: Actor, store: Store, labels: Sequence[str], key: str) -> Item | None:
    records = items_under(actor, store, labels).filter(slot=seat_of(store.stored_labels(labels), key))
    record = (records.filter(user=None) if store.user_of(labels) is None else records).first()
    return Item.of(record) if record else None
