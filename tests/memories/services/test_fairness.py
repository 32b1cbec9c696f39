"""One tenant's bulk work or backlog leaves room for another's live writes."""

import threading
from collections import deque
from uuid import UUID

import pytest
from django.utils import timezone

from compliance.export.requesting import request_export
from memories import tasks
from memories.models import OwedJob
from memories.services import jobs, owed, waking
from memories.services.messages import IncomingMessage, add_messages
from tenants.actors import system_actor
from tenants.models import new_id
from tests.support import new_tenant

MORE_THAN_A_WORKERS_THREADS = 6


def write(actor, user_id):
    return add_messages(actor=actor, user_id=user_id, messages=[IncomingMessage(role="user", content="Hi.")]).id


class Broker:
    """Holds the wake-ups of two tenants, and hands them to one worker in order of arrival."""

    def __init__(self, send_task):
        self.busy, self.quiet = (system_actor(new_tenant().id) for _ in range(2))
        self.waiting, self.ran, self._send_task = deque(), [], send_task

    def send_task(self, task, args, **options):
        if UUID(args[0]) not in (self.busy.tenant_id, self.quiet.tenant_id):
            return self._send_task(task, args=args, **options)
        return self.waiting.append(tuple(map(UUID, args)))

    def drain(self):
        while self.waiting:
            tenant_id, job_id = self.waiting.popleft()
            self.ran.append(job_id)
            jobs.run_job(tenant_id=tenant_id, job_id=job_id)


@pytest.fixture
def broker(db, monkeypatch):
    broker = Broker(waking.current_app.send_task)
    monkeypatch.setattr(waking.current_app, "send_task", broker.send_task)
    monkeypatch.setattr(waking, "WAKE_AGAIN_AFTER", owed.LEASE * 100)
    return broker


def test_a_live_write_is_served_while_another_tenants_bulk_work_is_stuck(api, other_api, actor, monkeypatch):
    started, release = {name: threading.Event() for name in ("operation", "sweep", "summary")}, threading.Event()

    def stuck(name):
        def work(*args, **ids):
            started[name].set()
            release.wait(120)

        return work

    monkeypatch.setattr(jobs, "perform_operation", stuck("operation"))
    monkeypatch.setattr(tasks, "embed_missing", stuck("sweep"))
    monkeypatch.setattr(tasks.background, "summarise_session", stuck("summary"))
    exports = []
    try:
        for _ in range(MORE_THAN_A_WORKERS_THREADS):
            exports.append(request_export(actor=actor, tenant=api.tenant.slug))
            tasks.sweep_tenant.delay(str(new_tenant().id))
            tasks.summarise_session.delay(str(api.tenant.id), str(new_id()))
        assert all(event.wait(60) for event in started.values())

        other_api.say("I live in Graz.")

        assert other_api.known() == ["Lives in Graz."]
        assert OwedJob.objects.filter(tenant=api.tenant).count() == MORE_THAN_A_WORKERS_THREADS
    finally:
        release.set()
        for export in exports:
            owed.wait_until_settled(export.job_id, seconds=60)
    assert not OwedJob.objects.filter(tenant=api.tenant).exists()


@pytest.mark.parametrize("users", [1, 3, 12])
def test_a_live_write_overtakes_another_tenants_backlog_which_still_drains_in_order(broker, users):
    backlog = [write(broker.busy, f"u{number % users}") for number in range(12)]
    waking.wake_overdue()
    live = write(broker.quiet, "u1")

    broker.drain()

    assert broker.ran.index(live) == min(users, waking.WAKE_UPS_PER_TENANT)
    assert sorted(broker.ran) == sorted([*backlog, live])
    for line in (backlog[user::users] for user in range(users)):
        assert [job_id for job_id in broker.ran if job_id in line] == line
    assert not OwedJob.objects.filter(job__in=backlog).exists()


def test_after_the_broker_loses_everything_one_sweep_reaches_every_tenant(broker):
    backlog = [write(broker.busy, f"u{number}") for number in range(8)]
    live = write(broker.quiet, "u1")
    broker.waiting.clear()
    OwedJob.objects.filter(job__in=[*backlog, live]).update(wake_at=timezone.now())

    waking.wake_overdue()

    assert len(broker.waiting) == waking.WAKE_UPS_PER_TENANT + 1
    broker.drain()
    assert sorted(broker.ran) == sorted([*backlog, live])
