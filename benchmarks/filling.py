"""Fills a tenant by bulk insert, past the services and the worker. Import it once Django is set up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random

import numpy as np
from django.db import connection
from django.utils import timezone

from benchmarks.chatter import TOPICS, Line, Topic, line
from memories.digests import digest
from memories.embedding import get_embedder
from memories.models import Evidence, MemoryRecord, Message, Role, Session, Status
from memories.providers.embedder import unit_rows
from memories.services.entries import Embedding, draft_memories, draft_messages, store_entries
from tenants.actors import Actor
from tenants.models import EndUser, Namespace
from tenants.scope import tenant_scope
from tenants.services.namespaces import namespace_for_write

MESSAGES_PER_SESSION = 30
MESSAGES_PER_MEMORY = 10
SUPERSEDED_SHARE = 0.1
MESSAGES_PER_BATCH = 3000
BETWEEN_MESSAGES = timedelta(minutes=10)
# The length of the noise that is added to a topic's unit vector.
NOISE = 0.8


@dataclass(frozen=True)
class Person:
    user_id: str
    messages: int = 0
    """One in ten is the evidence of a memory."""
    memories: int = 0
    """Further memories, without evidence."""


@dataclass
class _Rows:
    sessions: list[Session] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    records: list[MemoryRecord] = field(default_factory=list)
    spans: list[Evidence] = field(default_factory=list)
    topics: dict[object, Topic] = field(default_factory=dict)
    """Of each message and record, by id."""


def fill(*, actor: Actor, people: Iterable[Person]) -> None:
    filler = _Filler(actor)
    for person in people:
        with tenant_scope(actor.tenant_id):
            filler.add(person)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


class _Filler:
    def __init__(self, actor: Actor) -> None:
        embedder = get_embedder()
        self._model = embedder.model_id
        vectors = embedder.embed_passages([topic.statement.format("it") for topic in TOPICS])
        self._topic_vectors = dict(zip(TOPICS, vectors, strict=True))
        self._chance, self._noise = Random(0), np.random.default_rng(0)
        with tenant_scope(actor.tenant_id):
            self._namespace: Namespace = namespace_for_write(actor=actor, name=None)

    def add(self, person: Person) -> None:
        user, now = EndUser.objects.create(external_id=person.user_id), timezone.now()
        for first in range(0, person.messages, MESSAGES_PER_BATCH):
            rows = _Rows()
            for number in range(first, min(first + MESSAGES_PER_BATCH, person.messages)):
                self._add_message(rows, user, number, now - (person.messages - number) * BETWEEN_MESSAGES)
            self._store(user, rows)
        rows = _Rows()
        for _ in range(person.memories):
            self._add_record(rows, user, line(self._chance), now - timedelta(days=300 * self._chance.random()))
        self._store(user, rows)

    def _add_message(self, rows: _Rows, user: EndUser, number: int, time: datetime) -> None:
        owned = {"user": user, "namespace": self._namespace}
        if number % MESSAGES_PER_SESSION == 0:
            rows.sessions.append(Session(**owned, external_id=f"session-{number}", created_at=time, closed_at=time))
        session, said = rows.sessions[-1], line(self._chance)
        role = Role.ASSISTANT if number % 2 else Role.USER
        message = Message(
            **owned, session=session, position=session.next_position, role=role, content=said.text, created_at=time
        )
        session.next_position, session.last_active_at = session.next_position + 1, time
        rows.messages.append(message)
        rows.topics[message.id] = said.topic
        if number % MESSAGES_PER_MEMORY == 0:
            record = self._add_record(rows, user, said, time)
            record.session = session
            end = len(said.topic.statement.format(said.value))
            rows.spans.append(Evidence(user=user, memory=record, message=message, start=0, end=end))

    def _add_record(self, rows: _Rows, user: EndUser, said: Line, time: datetime) -> MemoryRecord:
        record = MemoryRecord(
            user=user,
            namespace=self._namespace,
            content=said.topic.memory.format(said.value),
            entity="user",
            key=said.topic.key,
            value=said.value,
            multi=True,
            compared=True,
            stated_at=time,
            valid_from=time,
            last_confirmed_at=timezone.now(),
        )
        record.slot, record.seat = digest(said.topic.key), digest(record.id)
        if self._chance.random() < SUPERSEDED_SHARE:
            record.status, record.valid_to = Status.SUPERSEDED, time + BETWEEN_MESSAGES
        rows.records.append(record)
        rows.topics[record.id] = said.topic
        return record

    def _store(self, user: EndUser, rows: _Rows) -> None:
        Session.objects.bulk_create(rows.sessions)
        Message.objects.bulk_create(rows.messages)
        MemoryRecord.objects.bulk_create(rows.records)
        Evidence.objects.bulk_create(rows.spans)
        if drafts := draft_messages(rows.messages) + draft_memories(rows.records):
            topics = {draft.text: rows.topics[draft.entry.memory_id or draft.entry.message_id] for draft in drafts}
            store_entries(owner_id=user.id, drafts=drafts, stored=[], embeddings=self._embeddings(topics))

    def _embeddings(self, topics: Mapping[str, Topic]) -> dict[str, Embedding]:
        centres = np.array([self._topic_vectors[topic] for topic in topics.values()])
        vectors = unit_rows(centres + NOISE * unit_rows(self._noise.standard_normal(centres.shape, dtype=np.float32)))
        return {text: Embedding(self._model, vector) for text, vector in zip(topics, vectors, strict=True)}
