"""The rules of truth under any order of writing, correcting, deleting, expiring and resolving."""

import time
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from memories.models import Conflict, MemoryRecord, Status
from memories.retrieval.request import SearchRequest
from memories.retrieval.search import search
from memories.services.correction import correct_memory
from memories.services.remembering import Statement, remember
from memories.services.removal import delete_memory
from memories.services.review import actions_for, resolve_conflict
from memories.services.upkeep import sweep_tenant
from tenants.errors import WrongState
from tenants.rights import Source, trust
from tenants.scope import tenant_scope

START = datetime(2024, 1, 1, tzinfo=UTC)
VALUES = st.sampled_from(["amber", "birch", "cedar"])
PICK = st.integers(0, 99)
GONE = (Status.DELETED, Status.REJECTED)


def sentence(key, value, negated=False):
    return f"The {key} is {'not ' * negated}{value}."


class Truth(RuleBasedStateMachine):
    def __init__(self, actor):
        super().__init__()
        self.actor = actor
        self.user_id, self.records, self.open, self.written = uuid4().hex, {}, [], []
        self.removed = set()

    def refresh(self):
        with tenant_scope(self.actor.tenant_id):
            self.records = MemoryRecord.objects.filter(user__external_id=self.user_id).order_by("id").in_bulk()
            items = Conflict.objects.filter(memory__in=self.records, resolved_at=None).order_by("id")
            self.open = list(items.select_related("memory", "existing"))

    def having(self, *statuses):
        now = datetime.now(UTC)
        return [record for record in self.records.values() if record.status_at(now) in statuses]

    def pick(self, pick, *statuses):
        records = self.having(*statuses)
        return records[pick % len(records)]

    @rule(
        key=st.sampled_from(["colour", "allergy"]),
        value=VALUES,
        negated=st.booleans(),
        source=st.sampled_from(Source.values),
        day=st.none() | st.integers(0, 9),
        parent=st.none() | PICK,
    )
    def write(self, key, value, negated, source, day, parent):
        before = self.having(Status.ACTIVE)
        statement = Statement(
            user_id=self.user_id,
            content=sentence(key, value, negated),
            key=key,
            value=value,
            negated=negated,
            multi=key == "allergy",
            source=source,
            stated_at=datetime.now(UTC) if day is None else START + timedelta(days=day),
            derived_from=[self.pick(parent, Status.ACTIVE).id] if before and parent is not None else [],
        )
        result = remember(actor=self.actor, statement=statement)
        self.written.append(statement)
        self.refresh()
        for old in before:
            if self.records[old.id].status == Status.ACTIVE:
                continue
            assert result.outcome == "replaced"
            assert trust(source) >= trust(old.source), "a less trusted value overwrote"
            assert not (old.safety and not old.negated), "a safety fact was denied without a person"
            if self.records[old.id].status == Status.SUPERSEDED:
                assert statement.stated_at >= old.last_confirmed_at, "an earlier value won"
                self.dependants_are_flagged(old, but=result.memory.id)

    @precondition(lambda self: self.written)
    @rule(pick=PICK)
    def replay(self, pick):
        before = {record.id for record in self.having(Status.ACTIVE)}
        statement = self.written[pick % len(self.written)]
        result = remember(actor=self.actor, statement=Statement(**vars(statement) | {"derived_from": ()}))
        self.refresh()
        if any(statement.content == content and statement.stated_at <= at for content, at in self.removed):
            assert result.outcome == "rejected", "a removed statement was learned again"
            assert {record.id for record in self.having(Status.ACTIVE)} == before

    @precondition(lambda self: self.having(Status.ACTIVE))
    @rule(pick=PICK, value=VALUES)
    def correct(self, pick, value):
        record = self.pick(pick, Status.ACTIVE)
        try:
            corrected = correct_memory(actor=self.actor, memory_id=record.id, fields={"value": value})
        except WrongState:
            assert any(other.value == value and other.id != record.id for other in self.having(Status.ACTIVE))
            return
        self.refresh()
        assert (corrected.id, corrected.content) == (record.id, sentence(record.key, value, record.negated))
        if value != record.value:
            self.removed = {each for each in self.removed if each[0] != corrected.content}
            self.dependants_are_flagged(record)

    @precondition(lambda self: self.having(Status.ACTIVE, Status.PENDING, Status.SUPERSEDED))
    @rule(pick=PICK)
    def delete(self, pick):
        record = self.pick(pick, Status.ACTIVE, Status.PENDING, Status.SUPERSEDED)
        self.removed.add((record.content, datetime.now(UTC)))
        delete_memory(actor=self.actor, memory_id=record.id)
        self.refresh()
        self.dependants_are_flagged(record)

    @precondition(lambda self: self.having(Status.ACTIVE))
    @rule(pick=PICK, sweep=st.booleans())
    def expire(self, pick, sweep):
        fields = {"expires_at": datetime.now(UTC)}
        correct_memory(actor=self.actor, memory_id=self.pick(pick, Status.ACTIVE).id, fields=fields)
        time.sleep(0.001)
        if sweep:
            sweep_tenant(tenant_id=self.actor.tenant_id)
        self.refresh()

    @precondition(lambda self: any(item.memory in self.having(Status.ACTIVE, Status.PENDING) for item in self.open))
    @rule(pick=PICK, action=PICK)
    def resolve(self, pick, action):
        items = [item for item in self.open if item.memory in self.having(Status.ACTIVE, Status.PENDING)]
        item = items[pick % len(items)]
        actions = [each for each in actions_for(item) if each != "correct"]
        action = actions[action % len(actions)]
        resolve_conflict(actor=self.actor, conflict_id=item.id, action=action)
        self.refresh()
        if action == "accept_new":
            assert self.records[item.memory_id].status == Status.ACTIVE

    def dependants_are_flagged(self, parent, but=None):
        with tenant_scope(self.actor.tenant_id):
            children = set(parent.child_links.values_list("child", flat=True)) - {but}
        live = children & {record.id for record in self.having(Status.ACTIVE, Status.PENDING)}
        assert live <= {item.memory_id for item in self.open if item.type == "dependant"}

    @invariant()
    def one_value_stands_in_each_seat(self):
        seats = [(record.key, record.multi and record.value) for record in self.having(Status.ACTIVE)]
        assert len(seats) == len(set(seats))

    @invariant()
    def whatever_waits_has_reached_a_person(self):
        assert {record.id for record in self.having(Status.PENDING)} <= {item.memory_id for item in self.open}
        assert not [item for item in self.open if item.memory.status in (*GONE, Status.SUPERSEDED)]

    @invariant()
    def deleted_records_are_blank_and_periods_run_forward(self):
        assert not [record for record in self.having(Status.DELETED) if record.content or record.value]
        assert all(record.valid_from <= record.valid_to for record in self.records.values() if record.valid_to)

    def teardown(self):
        def served(**options):
            request = SearchRequest(user_id=self.user_id, query="colour allergy", top_k=100, **options)
            return [result.record for result in search(actor=self.actor, request=request).results]

        assert set(served()) == set(self.having(Status.ACTIVE))
        for day in (2, 6, 20):
            then = served(as_of=START + timedelta(days=day, hours=1))
            seats = [(record.key, record.multi and record.value) for record in then]
            assert len(seats) == len(set(seats)), "two values held at one time"
            assert not [record for record in then if record.status in (*GONE, Status.PENDING)]


def test_the_rules_of_truth_hold_under_any_history(actor):
    # Shrinking a failure would replay it against the database for minutes.
    quick = settings(max_examples=15, stateful_step_count=20, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Truth(actor), settings=quick)
