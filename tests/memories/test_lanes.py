import threading
from queue import Queue
from uuid import uuid4

import pytest

from memories import lanes, tasks
from memories.lanes import Lane

TENANTS = {letter: uuid4() for letter in "abc"}


class Bench:
    """Work is named for its tenant, as in "a1", and runs until it is let go."""

    def __init__(self, threads):
        self.lane, self.started, self.ends = Lane("test", threads=threads), Queue(), {}

    def add(self, *names):
        for name in names:
            self.ends.setdefault(name, threading.Event())
            self.lane.add(tenant_id=TENANTS[name[0]], key=name, work=lambda name=name: self.work(name))

    def work(self, name):
        self.started.put(name)
        self.ends[name].wait(60)
        raise ValueError

    def next(self, *, after=None):
        if after:
            self.ends[after].set()
        return self.started.get(timeout=60)


@pytest.fixture
def bench(request):
    bench = Bench(request.param)
    yield bench
    for end in bench.ends.values():
        end.set()
    bench.lane.close(wait=True)


@pytest.mark.parametrize("bench", [1], indirect=True)
def test_tenants_take_turns_and_neither_a_failure_nor_a_repeat_upsets_them(bench):
    bench.add("a1", "a2", "a3", "a4")
    order = [bench.next()]
    bench.add("a1", "a2", "b1", "b2", "c1")

    for _ in range(6):
        order.append(bench.next(after=order[-1]))

    assert order == ["a1", "b1", "c1", "a2", "b2", "a3", "a4"]


@pytest.mark.parametrize("bench", [2], indirect=True)
def test_one_tenant_may_use_every_thread_but_does_not_get_a_second_while_another_waits(bench):
    bench.add("a1", "a2", "a3")
    assert {bench.next(), bench.next()} == {"a1", "a2"}
    bench.add("b1", "b2")

    assert [bench.next(after=name) for name in ("a1", "b1", "b2")] == ["b1", "b2", "a3"]


def test_a_task_queues_under_its_tenant(monkeypatch):
    queued, tenant_id = [], uuid4()
    task = tasks.sweep_tenant
    monkeypatch.setattr(lanes, "run_in_lane", lambda **work: queued.append(work))
    task.push_request(called_directly=False)
    try:
        task(str(tenant_id))
    finally:
        task.pop_request()

    assert [work["tenant_id"] for work in queued if str(tenant_id) in work["key"][1]] == [tenant_id]
