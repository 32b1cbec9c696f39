from datetime import timedelta

import pytest
from django.forms import model_to_dict
from django.utils import timezone

from memories.models import Conflict, MemoryRecord, Trace
from memories.services.upkeep import batches, sweep_tenant
from tenants.scope import tenant_scope


@pytest.fixture
def sweep_after(api, monkeypatch):
    """Move the clock on and sweep to the end. Every test thereby checks that one more sweep changes nothing."""
    api.patch("tenant/", {"session_idle_minutes": 10**7})  # so that no summary joins the memories under test
    real_now = timezone.now
    ahead = timedelta()
    monkeypatch.setattr(timezone, "now", lambda: real_now() + ahead)
    monkeypatch.setattr(batches, "BATCH", 3)

    def rows():
        with tenant_scope(api.tenant.id):
            return [[model_to_dict(row) for row in model.objects.order_by("id")] for model in (MemoryRecord, Conflict)]

    def sweep(**later):
        nonlocal ahead
        ahead += timedelta(**later)
        assert any(not sweep_tenant(tenant_id=api.tenant.id) for _ in range(20))
        before = rows()
        assert not sweep_tenant(tenant_id=api.tenant.id)
        assert rows() == before

    return sweep


def policy(api, **fields):
    api.post("namespaces/", {"name": "default", **fields})


def test_a_namespaces_ttl_ends_all_but_pinned_and_safety_facts(api, sweep_after):
    policy(api, ttl_seconds=3600)
    api.say("I live in Graz.", "I'm allergic to penicillin.")
    api.remember("Is a founding member.", pinned=True)

    sweep_after(hours=2)

    (expired,) = api.memories(status="expired")
    assert (expired["value"], expired["valid_to"]) == ("Graz", expired["expires_at"])
    assert len(api.known()) == 2
    assert "Graz" not in api.found("Where do I live?")


def test_a_plan_lapses_after_its_date_and_its_message_stays_searchable(api, sweep_after):
    api.say("I'm flying to Lima tomorrow.")
    assert len(api.known()) == 1

    sweep_after(days=3)

    assert api.known() == []
    assert [result["type"] for result in api.search("Lima")] == ["message"]


def test_confidence_and_importance_halve_in_a_half_life_unless_pinned_or_safety(api, sweep_after):
    policy(api, half_life_days=10)
    for content, fields in {"Fades.": {}, "Pinned.": {"pinned": True}, "Safety.": {"safety": True}}.items():
        api.remember(content, confidence=0.8, importance=0.6, **fields)

    sweep_after(days=4)
    sweep_after(days=6)

    weights = {m["content"]: (round(m["confidence"], 2), round(m["importance"], 2)) for m in api.memories()}
    assert weights == {"Fades.": (0.4, 0.3), "Pinned.": (0.8, 0.6), "Safety.": (0.8, 0.6)}


def test_a_faded_memory_is_archived_and_can_be_restored(api, sweep_after):
    policy(api, half_life_days=10)
    memory_id = api.remember("Keeps bees.", importance=0.5)["memory"]["id"]

    sweep_after(days=40)
    assert (api.known(), api.found("bees")) == ([], "")

    api.post(f"memories/{memory_id}/restore/")
    sweep_after(days=1)
    assert api.found("bees") == "Keeps bees."


def test_an_archived_fact_is_superseded_like_any_other_and_cannot_come_back(api):
    memory_id = api.remember("Lives in Porto.")["memory"]["id"]
    api.post(f"memories/{memory_id}/archive/")

    assert api.remember("Lives in Graz.")["outcome"] == "replaced"
    api.post(f"memories/{memory_id}/restore/", status=409)


def test_use_raises_importance_but_only_where_the_memory_was_a_fair_answer(api, sweep_after):
    api.remember("Keeps bees.", importance=0.5)
    api.remember("The office closes at noon on Fridays.", shared=True, importance=0.5)
    for query in ("Keeps bees", "Keeps bees", "When does the office close on Fridays?"):
        api.search(query)

    sweep_after(minutes=1)

    (own,), (shared,) = api.memories(), api.get("memories/", shared="true")["results"]
    assert (own["access_count"], shared["access_count"]) == (2, 1)
    assert own["importance"] > shared["importance"] > 0.5
    assert own["confidence"] == 0.8


def test_a_fact_unmentioned_for_ninety_days_is_asked_about_until_it_is_said_again(api, sweep_after):
    api.say("I live in Graz.")
    api.remember("Holds a gold card.", source="system")

    sweep_after(days=89)
    assert api.conflicts() == []
    sweep_after(days=2)
    (item,) = api.conflicts()
    assert (item["type"], "Lives in Graz" in item["question"]) == ("reconfirmation", True)

    api.say("I live in Graz.")
    sweep_after(days=1)
    assert api.conflicts() == []


def test_a_person_is_asked_about_the_most_important_few_at_a_time(api, sweep_after):
    for number in range(8):
        api.remember(f"Fact number {number}.", importance=0.3 + number / 20)

    sweep_after(days=91)

    assert sorted(item["memory"]["content"] for item in api.conflicts()) == [f"Fact number {n}." for n in range(3, 8)]


def test_the_cap_archives_the_weakest_and_spares_safety_facts(api, sweep_after):
    policy(api, max_memories_per_user=2)
    api.remember("Must avoid latex.", importance=0.1, safety=True)
    for number in range(2, 7):
        api.remember(f"Fact number {number}.", importance=number / 10)
    api.remember("Another person's.", user_id="u2", importance=0.1)

    sweep_after(minutes=1)

    assert sorted(api.known()) == ["Fact number 6.", "Must avoid latex."]
    assert api.known("u2") == ["Another person's."]


def test_near_duplicates_merge_and_keep_what_was_built_on_them(api, sweep_after):
    short = api.remember("Invoices go to the Leeds office by post.", tags=["billing"])["memory"]["id"]
    long = api.remember("Invoices go to the Leeds head office by post.")["memory"]["id"]
    child = api.remember("Stamps are needed.", derived_from=[short])["memory"]["id"]
    api.remember("Invoices go to the York office by post.")

    sweep_after(minutes=1)

    assert api.get(f"memories/{short}/")["superseded_by"] == long
    assert api.get(f"memories/{long}/")["tags"] == ["billing"]
    assert {name: api.get(f"memories/{child}/")[name] for name in ("derived_from", "needs_review")} == {
        "derived_from": [long],
        "needs_review": False,
    }
    assert len(api.known()) == 3


def test_retention_drops_messages_and_traces_and_keeps_memories(api, sweep_after):
    policy(api, message_retention_days=7)
    job_id = api.say("I live in Graz.", "The ferry was late again.")["job_id"]
    assert "ferry" in api.found("ferry")

    sweep_after(days=31)

    with tenant_scope(api.tenant.id):
        assert not Trace.objects.exists()
    api.get(f"jobs/{job_id}/", expect=404)
    assert api.get("messages/", user_id="u1")["results"] == []
    assert api.found("ferry") == "Lives in Graz."
