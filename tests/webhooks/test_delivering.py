import threading
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from memplatform.celery import app
from tenants.scope import tenant_scope
from tests.product import eventually
from tests.stubs.webhooks import answering, receiving
from tests.webhooks.sweeping import deliveries, sweep
from webhooks.models import Endpoint, OwedDelivery
from webhooks.services import delivering


def test_a_failure_is_retried_later_under_the_same_id(api, webhook, receiver):
    receiver.answer = answering(503)
    api.remember("Keeps bees.")
    sweep()
    sweep()
    [waiting] = deliveries(api, webhook, status="pending")
    assert (waiting["attempts"], waiting["response_status"], waiting["error"]) == (1, 503, "http_status")

    receiver.answer = answering(200)
    sweep(retries_too=True)

    [done] = deliveries(api, webhook)
    assert (done["status"], done["attempts"], done["error"], done["next_attempt_at"]) == ("delivered", 2, "", None)
    first, second = ((request.headers["webhook-id"], request.body) for request in receiver.requests)
    assert first == second


def test_the_pauses_grow_until_a_delivery_is_given_up(api, webhook, receiver):
    receiver.answer = answering(500)
    api.remember("Keeps bees.")

    for pause in delivering.PAUSES:
        sweep(retries_too=True)
        [delivery] = deliveries(api, webhook)
        tried, due = (datetime.fromisoformat(delivery[name]) for name in ("attempted_at", "next_attempt_at"))
        assert pause <= due - tried <= pause * 1.2
    sweep(retries_too=True)
    sweep(retries_too=True)

    assert [(each["status"], each["attempts"]) for each in deliveries(api, webhook)] == [("failed", 9)]


def test_an_endpoint_that_is_down_gets_one_request_a_sweep_and_a_test_is_tried_once(api, webhook, receiver):
    receiver.answer = answering(500)
    api.post(f"{webhook['path']}test/")
    api.remember("Keeps bees.")

    sweep()

    assert [(each["status"], each["attempts"]) for each in deliveries(api, webhook)] == [("failed", 1), ("pending", 0)]


def test_a_sender_that_dies_loses_nothing(api, webhook, receiver, monkeypatch):
    api.remember("Keeps bees.")
    with monkeypatch.context() as patch:
        patch.setattr(delivering, "post", lambda *args: 1 / 0)
        sweep()
    sweep()
    assert receiver.requests == []

    with tenant_scope(api.tenant.id):
        Endpoint.objects.update(leased_until=Endpoint.objects.get().leased_until - delivering.LEASE)
    sweep()

    assert [each["status"] for each in deliveries(api, webhook)] == ["delivered"]


def test_endpoints_that_hang_hold_up_neither_jobs_nor_other_endpoints(api, webhook, receiver, monkeypatch):
    monkeypatch.setattr("webhooks.posting.DEADLINE_SECONDS", 120)
    release, task = threading.Event(), settings.CELERY_BEAT_SCHEDULE["webhooks.start_senders"]["task"]
    with receiving() as slow:
        slow.answer = lambda request: release.wait(120) and answering(200)(request)
        for _ in range(4):  # more than the worker has threads
            api.post("webhooks/", {"name": "slow", "url": slow.url})
        api.remember("Keeps bees.")
        api.remember("Plays chess.")
        try:
            for _ in range(4):
                app.send_task(task)
            eventually(lambda: len(slow.requests) == 4 and len(receiver.requests) == 2)

            assert api.say("I live in Graz.")["decisions"]
            eventually(lambda: sweep() or len(receiver.requests) == 3)
            assert len(slow.requests) == 4
        finally:
            release.set()
        eventually(lambda: sweep() or not OwedDelivery.objects.exists())
        assert len(slow.requests) == 12


def test_no_more_senders_run_than_there_are_places(api, webhook, receiver, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(delivering, "_free_senders", threading.Semaphore(1))
    receiver.answer = lambda request: release.wait(30) and answering(200)(request)
    api.post("webhooks/", {"name": "second", "url": receiver.url})
    api.remember("Keeps bees.")

    [sender] = delivering.start_senders()
    release.set()
    sender.join()
    sweep()

    assert len(receiver.requests) == 2


def test_switching_off_gives_up_what_waits_and_owes_nothing_new(api, webhook, receiver):
    api.remember("Keeps bees.")
    api.patch(webhook["path"], {"enabled": False})
    api.remember("Plays chess.")
    api.post(f"{webhook['path']}test/", status=409)
    api.patch(webhook["path"], {"enabled": True})

    sweep()

    assert [(each["status"], each["error"]) for each in deliveries(api, webhook)] == [("failed", "disabled")]
    assert receiver.requests == []


def test_old_deliveries_are_purged(api, webhook, monkeypatch):
    api.remember("Keeps bees.")
    boundary = timezone.now() + timedelta(milliseconds=1)
    kept = api.remember("Plays chess.")["memory"]

    monkeypatch.setattr(delivering.timezone, "now", lambda: boundary + delivering.KEPT_FOR)
    delivering.purge_old_deliveries()

    assert [each["ids"]["memory_id"] for each in deliveries(api, webhook)] == [kept["id"]]
    assert OwedDelivery.objects.count() == 1
