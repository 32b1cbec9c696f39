import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from memories.services.removal import delete_memory
from tenants.models import Tenant
from tenants.scope import tenant_scope
from tests.product import eventually
from tests.stubs.webhooks import PUBLIC_URL
from tests.support import at_once
from tests.webhooks.sweeping import deliveries, sweep
from webhooks.models import Delivery, Endpoint, OwedDelivery
from webhooks.services.endpoints import MOST_ENDPOINTS, delete_endpoint


def dispute(api):
    api.remember("The port is 80.", key="port", value=80)
    return api.remember("The port is 81.", key="port", value=81, source="tool")


def test_each_kind_of_event_arrives_signed_and_with_ids_only(api, other_api, webhook, receiver):
    other_api.remember("Not ours.")
    held = dispute(api)
    api.resolve(held["conflict_id"], "accept_new")
    erasure = api.post("erasures/", {"user_id": "u1", "wait": True})

    sweep()

    events = [Webhook(webhook["secret"]).verify(r.body, dict(r.headers)) for r in receiver.requests]
    assert {event["data"].pop("tenant_id") for event in events} == {str(api.tenant.id)}
    [namespace] = api.get("namespaces/")["results"]
    ids = {"memory_id": held["memory"]["id"], "namespace_id": namespace["id"]}
    told = [(event["type"], event["data"]) for event in events]
    assert [each for each in told if each[0] != "memory.changed"] == [
        ("review.opened", {**ids, "conflict_id": held["conflict_id"]}),
        ("review.closed", {**ids, "conflict_id": held["conflict_id"], "action": "accept_new"}),
        ("erasure.completed", {"erasure_id": erasure["id"]}),
    ]
    changes = [data for type, data in told if type == "memory.changed"]
    assert [data["change"] for data in changes] == ["created", "held", "superseded", "accepted"]
    assert changes[-1] == {**ids, "change": "accepted"}
    assert [(each["status"], each["id"]) for each in deliveries(api, webhook)] == [
        ("delivered", request.headers["webhook-id"]) for request in receiver.requests
    ]


def test_the_secret_is_shown_once_and_is_one_webhooks_own(api, webhook, receiver):
    first, again = (
        api.post("webhooks/", {"name": "b", "url": PUBLIC_URL}, headers={"Idempotency-Key": "k"}) for _ in range(2)
    )
    api.post(f"{webhook['path']}test/", status=202)
    sweep()

    later = [again, api.get(webhook["path"]), api.patch(webhook["path"], {}), *api.get("webhooks/")["results"]]
    assert {each["secret"] for each in later} == {None}
    [request] = receiver.requests
    with pytest.raises(WebhookVerificationError):
        Webhook(first["secret"]).verify(request.body, dict(request.headers))


def test_an_item_that_a_change_makes_obsolete_is_announced_as_closed(api, webhook):
    api.patch(webhook["path"], {"events": ["review.closed"]})
    held = dispute(api)

    api.delete(f"memories/{held['memory']['id']}/")

    [closed] = deliveries(api, webhook)
    assert (closed["type"], closed["ids"]["action"]) == ("review.closed", "obsolete")
    assert closed["ids"]["conflict_id"] == held["conflict_id"]


def test_what_a_worker_learns_is_announced(api, webhook):
    api.say("I live in Graz.")

    assert [each["ids"]["memory_id"] for each in deliveries(api, webhook)] == [api.memories()[0]["id"]]


def test_a_change_that_is_rolled_back_sends_nothing(api, actor, webhook):
    memory = api.remember("Keeps bees.")["memory"]

    with tenant_scope(actor.tenant_id):
        delete_memory(actor=actor, memory_id=memory["id"])
        assert Delivery.objects.count() == 2
        transaction.set_rollback(True)

    assert [each["ids"]["change"] for each in deliveries(api, webhook)] == ["created"]
    assert OwedDelivery.objects.count() == 1


def test_a_scratch_tenant_sends_nothing(api, webhook):
    tenant = Tenant.objects.filter(id=api.tenant.id)
    tenant.update(scratch_until=timezone.now() + timedelta(hours=1))
    api.remember("Keeps bees.")
    tenant.update(scratch_until=None)

    assert deliveries(api, webhook) == []


def test_with_no_webhook_a_write_pays_one_query_however_much_it_changes(api):
    held, queries = dispute(api), []

    with connection.execute_wrapper(lambda run, sql, *rest: queries.append(sql) or run(sql, *rest)):
        api.resolve(held["conflict_id"], "accept_new")

    assert len([query for query in queries if "webhooks_" in query]) == 1


def test_deleting_a_webhook_under_a_write_fails_neither(api, actor, webhook):
    memory, written = api.remember("Keeps bees.")["memory"], threading.Event()

    def someone_waits():
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
            return cursor.fetchone()[0]

    def write():
        with tenant_scope(actor.tenant_id):
            delete_memory(actor=actor, memory_id=memory["id"])
            written.set()
            eventually(someone_waits)

    at_once([write, lambda: written.wait(30) and delete_endpoint(actor=actor, endpoint_id=webhook["id"])])

    assert (api.known(), api.get("webhooks/")["results"], OwedDelivery.objects.count()) == ([], [], 0)


def test_erasing_the_tenant_removes_its_webhooks_and_what_waits(api, webhook):
    api.remember("Keeps bees.")

    erasure = api.post("erasures/", {"tenant": api.tenant.slug, "wait": True})

    assert erasure["receipt"]["counts"]["webhooks"] == 1
    with tenant_scope(api.tenant.id):
        assert [model.objects.count() for model in (Endpoint, Delivery, OwedDelivery)] == [0, 0, 0]


def test_a_tenant_has_only_so_many_webhooks(api):
    replies = [api.request("POST", "webhooks/", {"name": "a", "url": PUBLIC_URL}) for _ in range(MOST_ENDPOINTS + 1)]

    assert [reply.status_code for reply in replies] == [*[201] * MOST_ENDPOINTS, 409]
