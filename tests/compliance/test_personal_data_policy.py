import json

import pytest

from compliance.inventory import STORES
from tenants.scope import tenant_scope

EMAIL, PHONE = "ana@example.org", "415-555-0132"


def choose(api, handling):
    api.patch("tenant/", dict.fromkeys(("email_policy", "phone_policy", "health_policy"), handling))


def stored(api):
    with tenant_scope(api.tenant.id):
        return str([list(store.of_tenant().values()) for store in STORES])


def served(api):
    strategies = ("buffer", "summary", "retrieval")
    contexts = [api.context("contact and health", session_id="s1", strategy=each) for each in strategies]
    searched = api.search("e-mail, treatment, Porto, 过敏")
    return json.dumps([api.get("messages/", user_id="u1"), api.memories(), searched, contexts], ensure_ascii=False)


def test_everything_is_allowed_by_default_and_a_policy_is_one_tenants(api, other_api):
    choose(other_api, "redact")

    api.say(f"My email is {EMAIL}.")

    assert api.get("tenant/")["email_policy"] == "allow"
    assert EMAIL in api.known()[0]


def test_redacted_data_reaches_no_table_by_any_path(api):
    choose(api, "redact")
    call = {"id": "c1", "type": "function", "function": {"name": "mail", "arguments": json.dumps({"to": EMAIL})}}

    api.say(
        f"My email is {EMAIL}. I have asthma. I live in Porto.",
        "我对花生过敏。我的手机号是13812345678。",
        {"role": "assistant", "tool_calls": [call], "name": EMAIL, "metadata": {"from": PHONE}},
    )
    note = api.remember(f"Send the lease papers to {EMAIL}.", tags=[PHONE], metadata={EMAIL: 1})["memory"]["id"]
    api.patch(f"memories/{note}/", {"content": f"Ask {PHONE} about the lease papers."})
    api.patch(f"memories/{note}/", {"key": "email", "value": EMAIL}, status=400)
    api.post(f"memories/{note}/feedback/", {"verdict": "wrong", "comment": f"It is {EMAIL}"})
    api.call("PUT", "state/", {"user_id": "u1", "session_id": "s1", "key": "allergies", "value": ["花生"]})
    api.search(f"Whose is {PHONE}? asthma")
    api.context(f"Mail {EMAIL}", session_id="s1")

    everything = stored(api)
    assert [word for word in (EMAIL, PHONE, "asthma", "花生", "13812345678") if word in everything] == []
    assert sorted(api.known()) == ["Ask [redacted] about the lease papers.", "Lives in Porto."]


@pytest.mark.parametrize(
    "fields",
    [
        {"content": f"My email is {EMAIL}."},
        {"content": "Has asthma."},
        {"content": "Cannot have kiwi.", "key": "allergy", "value": "kiwi"},
        {"content": "Contact details.", "key": "contact", "value": {"mobile": 5550132}},
    ],
)
def test_no_memory_is_made_of_a_redaction_mark(api, fields):
    choose(api, "redact")

    reply = api.remember(**fields)

    assert (reply["stored"], reply["reason"], api.known()) == (False, "personal_data", [])


def test_a_new_policy_does_not_reword_an_older_memory(api):
    memory = api.remember("Has asthma.")["memory"]
    choose(api, "redact")

    assert api.patch(f"memories/{memory['id']}/", {"importance": 0.4})["content"] == "Has asthma."


def test_reviewed_data_is_served_only_once_a_person_accepts_it(api):
    choose(api, "review")

    api.say(f"My email is {EMAIL}.", "I live in Porto. Is chemo very tiring?", "我对花生过敏。")

    items = {item["reason"]: item for item in api.conflicts()}
    assert {reason: item["type"] for reason, item in items.items()} == {
        "holds_email": "approval",
        "holds_health": "approval",
    }
    assert items["holds_email"]["memory"]["evidence"][0]["quote"].count(EMAIL) == 1
    before = served(api)
    assert [word for word in (EMAIL, "chemo", "花生", "Porto") if word in before] == ["Porto"]

    api.resolve(items["holds_email"]["id"], "accept_new")
    api.resolve(items["holds_health"]["id"], "keep_existing")

    after = served(api)
    assert [word for word in (EMAIL, "chemo", "花生") if word in after] == [EMAIL]
    assert EMAIL in api.get("messages/", user_id="u1")["results"][0]["content"]
    choose(api, "allow")
    assert "chemo" in served(api)


def test_neither_a_correction_nor_a_late_arrival_slips_past_the_review(api):
    choose(api, "review")
    memory = api.remember("Prefers letters.", key="contact", value="letters")["memory"]

    api.with_key("write").patch(f"memories/{memory['id']}/", {"value": EMAIL}, status=403)
    late = api.remember(f"Use {PHONE}.", key="contact", value=PHONE, stated_at="2020-01-01T00:00:00Z")

    assert (late["outcome"], late["reason"]) == ("pending", "holds_phone")
