from tenants.models import AuditEvent
from tenants.scope import tenant_scope


def events(api):
    with tenant_scope(api.tenant.id):
        return list(AuditEvent.objects.order_by("id").values())


def test_events_say_who_did_what_and_hold_no_content_user_id_or_secret(api):
    fact = {"user_id": "quokka", "entity": "quokka", "key": "quokka_port", "tags": ["quokka"], "session_id": "quokka"}
    key = api.post("keys/", {"name": "quokka", "scopes": ["read"], "user_id": "quokka"})
    api.say("I live in Quokka Bay.", user_id="quokka", session_id="quokka")
    path = f"memories/{api.remember('Quokka 1.', value='quokka 1', **fact)['memory']['id']}/"
    api.patch(path, {"content": "Quokka 2.", "value": "quokka 2", "metadata": {"quokka": 1}})
    dispute = api.remember("Quokka 3.", value="quokka 3", source="tool", **fact)
    api.resolve(dispute["conflict_id"], "keep_existing", comment="Quokka says no.")
    api.post(f"{path}confirm/")
    api.delete(path)
    api.delete(f"keys/{key['id']}/")

    log = events(api)

    assert {event["action"] for event in log if event["actor_name"] == api.key[:10]} >= {
        *("key.issued", "key.revoked", "messages.added", "conflict.resolved"),
        *("memory.created", "memory.corrected", "memory.held", "memory.confirmed", "memory.deleted"),
    }
    for private in ("quokka", api.key, key["api_key"]):
        assert private not in str(log).lower()


def test_a_change_that_is_rolled_back_leaves_no_event(api):
    api.remember("Is on the free plan.", key="plan", value="free", source="system")
    agent = api.with_key()
    claim = agent.remember("Is on the gold plan.", key="plan", value="gold")
    before = events(api)

    agent.resolve(claim["conflict_id"], "accept_new", status=403)

    assert events(api) == before
