import io
import json
from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone

from compliance.inventory import STORES
from memories.models import Message
from memories.services.jobs import run_job
from memories.services.messages import IncomingMessage, add_messages
from memories.services.upkeep import sweep_tenant
from tenants.scope import tenant_scope


def switch(api, opted_out, *, user_id="u1", status=None):
    api.call("PUT", "people/opt-out/", {"user_id": user_id, "opted_out": opted_out}, status=status)


def stored(api):
    with tenant_scope(api.tenant.id):
        return str([list(store.of_tenant().values()) for store in STORES])


def command(*arguments):
    call_command(*arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


def test_nothing_new_is_stored_and_what_exists_is_still_read(api):
    api.say("I live in Porto.")
    switch(api, True)

    replies = [
        api.say("I work at Zanzibar."),
        api.remember("Likes Zanzibar."),
        api.call("PUT", "state/", {"user_id": "u1", "session_id": "Zanzibar", "key": "k", "value": "Zanzibar"}),
    ]

    assert [(reply["stored"], reply["reason"]) for reply in replies] == [(False, "do_not_remember")] * 3
    assert "Porto" in api.found("Do I live in Zanzibar?")
    assert "Porto" in str(api.context("Do I live in Zanzibar?", session_id="s1"))
    assert "Zanzibar" not in stored(api)
    assert api.remember("Likes tea.", user_id="u2")["outcome"] == "created"


def test_a_job_in_flight_learns_nothing(api, actor):
    said = [IncomingMessage(role="user", content="I live in Porto.")]
    job = add_messages(actor=actor, user_id="u1", messages=said, wake_worker=False)
    switch(api, True)

    run_job(tenant_id=actor.tenant_id, job_id=job.id)

    assert (api.get(f"jobs/{job.id}/")["status"], api.known()) == ("completed", [])


def test_closing_a_session_writes_no_summary(api):
    for user_id in ("u1", "u2"):
        api.say("We decided to paint the kitchen green in March, before the tiles arrive.", user_id=user_id)
    switch(api, True)

    for user_id in ("u1", "u2"):
        api.post(f"sessions/{api.get('sessions/', user_id=user_id)['results'][0]['id']}/close/")
    while sweep_tenant(tenant_id=api.tenant.id):
        pass

    assert [len(api.known(user_id, kind="summary")) for user_id in ("u1", "u2")] == [0, 1]


def test_the_switch_outlives_an_erasure_without_the_user_id(api):
    api.say("I live in Porto.", user_id="zanzibar")
    switch(api, True, user_id="zanzibar")

    api.post("erasures/", {"user_id": "zanzibar", "wait": True}, status=200)

    assert api.say("I live in Faro.", user_id="zanzibar")["stored"] is False
    assert "zanzibar" not in stored(api)


def test_a_writer_can_switch_it_on_and_only_an_eraser_off(api):
    own = api.with_key("write", user_id="u1")

    switch(own, True)
    switch(own, False, status=403)
    assert own.get("people/opt-out/", user_id="u1")["opted_out"]
    switch(api.with_key("erase"), False)

    assert api.remember("Likes tea.")["outcome"] == "created"


def test_a_hold_blocks_erasure_and_the_sweep_says_what_it_kept(api):
    api.say("Hello.")
    api.post("namespaces/", {"name": "default", "message_retention_days": 1})
    with tenant_scope(api.tenant.id):
        Message.objects.update(received_at=timezone.now() - timedelta(days=2))

    api.call("PUT", "people/legal-hold/", {"user_id": "u1", "held": True})

    assert api.post("erasures/", {"user_id": "u1"}, status=409)["code"] == "legal_hold"
    assert f"{api.tenant.slug}: a legal hold keeps 1 messages" in command("sweep", "--tenant", api.tenant.slug)


def test_the_command_sets_what_the_api_reads(api):
    command("person", api.tenant.slug, "--whole-tenant", "--legal-hold=on")
    report = json.loads(command("person", api.tenant.slug, "--user=zanzibar", "--opt-out=on", "--legal-hold=off"))

    assert report == {"tenant_legal_hold": True, "legal_hold": False, "opted_out": True}
    assert api.get("tenant/legal-hold/")["held"]
    assert api.get("people/opt-out/", user_id="zanzibar")["opted_out"]
    assert "zanzibar" not in stored(api)
