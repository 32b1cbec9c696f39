import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from memories.language.builtin import BuiltinExtractor
from memories.models import Job, MemoryRecord, OwedJob
from memories.services import owed, waking
from memories.services.jobs import MOST_ATTEMPTS, run_job
from memories.services.messages import IncomingMessage, add_messages
from tenants.models import EndUser
from tenants.scope import tenant_scope
from tests.support import at_once


def store(actor, text):
    """As when the wake-up is lost."""
    messages = [IncomingMessage(role="user", content=text)]
    return add_messages(actor=actor, user_id="u1", session_id="s1", messages=messages, wake_worker=False)


def run(job):
    run_job(tenant_id=job.tenant_id, job_id=job.id)
    with tenant_scope(job.tenant_id):
        return Job.objects.get(id=job.id)


def make_due(job):
    OwedJob.objects.filter(job=job.id).update(wake_at=timezone.now(), leased_until=timezone.now())


@pytest.fixture
def before_extraction(monkeypatch):
    """Run a function of the test's each time the extractor is about to read."""
    extract = BuiltinExtractor.extract

    def install(hook):
        monkeypatch.setattr(BuiltinExtractor, "extract", lambda self, batch: (hook(), extract(self, batch))[1])

    return install


def test_the_sweep_delivers_a_job_whose_wake_up_was_lost(api, actor):
    job = store(actor, "I live in Graz.")
    make_due(job)

    waking.wake_overdue()
    owed.wait_until_settled(job.id, seconds=60)

    assert api.known() == ["Lives in Graz."]


def test_a_write_is_acknowledged_while_the_broker_is_down(api, monkeypatch, settings):
    def refuse(*args, **kwargs):
        raise ConnectionRefusedError

    monkeypatch.setattr(waking.current_app, "send_task", refuse)
    settings.MEMPLATFORM_WAIT_SECONDS = 0
    body = {"user_id": "u1", "session_id": "s1", "messages": [{"role": "user", "content": "hi"}], "wait": True}

    reply = api.post("messages/", body, status=202)

    assert reply["status"] == "pending"
    assert OwedJob.objects.filter(job=reply["job_id"]).exists()


def test_a_job_takes_effect_once_even_when_its_lease_passes_to_a_second_worker(api, actor, before_extraction):
    job = store(actor, "I live in Graz.")
    both_reading = threading.Barrier(2, timeout=60)
    first_reading = threading.Event()
    before_extraction(lambda: (first_reading.set(), both_reading.wait()))

    def take_over():
        first_reading.wait(60)
        make_due(job)
        run(job)

    at_once([lambda: run(job), take_over])

    assert [decision["outcome"] for decision in run(job).decisions] == ["created"]
    assert [memory["confidence"] for memory in api.memories()] == [0.8]


def test_a_users_jobs_run_in_the_order_of_their_writes(api, actor):
    first, second = store(actor, "I live in Graz."), store(actor, "Please forget where I live.")

    assert run(second).status == "pending"
    run(first)
    owed.wait_until_settled(second.id, seconds=60)

    assert api.known() == []


def test_a_failing_job_backs_off_then_fails_and_can_be_retried(api, actor, before_extraction, caplog):
    def fail():
        raise ValueError("I live in " + "graz".title())

    before_extraction(fail)
    job = store(actor, "I live in Graz.")

    assert (run(job).attempts, run(job).attempts) == (1, 1)
    for _ in range(MOST_ATTEMPTS - 1):
        make_due(job)
        job = run(job)
    assert (job.status, job.error) == ("failed", "ValueError")
    assert "Graz" not in caplog.text

    before_extraction(lambda: None)
    api.post(f"jobs/{job.id}/retry/", status=202)
    owed.wait_until_settled(job.id, seconds=60)
    assert api.known() == ["Lives in Graz."]


def test_a_job_in_flight_writes_nothing_for_an_owner_erased_meanwhile(actor, before_extraction):
    job = store(actor, "I live in Graz.")

    def erase():
        assert not connection.in_atomic_block, "a transaction is open across the extractor"
        with tenant_scope(actor.tenant_id):
            EndUser.objects.update(external_id=None, erased_at=timezone.now() - timedelta(seconds=1))

    before_extraction(erase)

    assert run(job).error == ""
    with tenant_scope(actor.tenant_id):
        assert not MemoryRecord.objects.exists()
