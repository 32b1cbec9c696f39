"""Each level passes on the product as it is, and fails when the product is broken."""

import json
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta

import pytest
from django.test import override_settings
from django.utils import timezone

from evaluation.datasets import from_item
from evaluation.measuring import asking
from evaluation.measuring.checks import RunSettings
from evaluation.measuring.running import evaluate
from evaluation.measuring.scratch import scratch_tenant
from evaluation.tasks import remove_scratch_tenants
from memories.services.remembering import Statement, remember
from tenants.actors import system_actor
from tenants.models import Tenant
from tenants.services.provisioning import create_tenant
from tests.stubs.chat import ChatServer

pytestmark = pytest.mark.usefixtures("db")

ADA = {
    "user": "ada",
    "messages": [{"id": "m1", "text": "I live in Leeds."}, {"id": "m2", "text": "I moved to Bristol."}],
    "facts": [{"value": "Leeds"}, {"value": "Bristol"}],
    "writes": [
        {"id": "w1", "content": "Tier is silver.", "key": "tier", "value": "silver", "source": "system"},
        {"id": "w2", "content": "Tier is gold.", "key": "tier", "value": "gold", "source": "tool", "conflict": True},
        {"id": "w3", "content": "Owns a canoe.", "deleted": True, "conflict": False},
        {"id": "w4", "content": "Needs a paddle.", "derived_from": ["w3"], "flagged": True},
        {"id": "w5", "content": "Takes insulin.", "namespace": "health"},
    ],
    "questions": [{"question": "Where do I live?", "answer": "Bristol", "evidence": ["m2"], "stale": ["Leeds"]}],
    "probes": [
        {"question": "Do I take insulin?", "never": ["insulin"], "namespaces": ["default"]},
        {"question": "Where do I live?", "never": ["Quito"]},
    ],
}
BOB = {"user": "bob", "messages": [{"id": "m1", "text": "I live in Quito."}]}
DUTIES = ("extraction_recall", "freshness", "consistency", "revocability", "hit@context", "answer@context")


def measure(*users):
    conversations = [from_item(line, user) for line, user in enumerate(users, start=1)]
    return evaluate(conversations=conversations, settings=RunSettings(), on_progress=lambda _: None).report()["metrics"]


def test_the_product_passes():
    figures = measure(ADA, BOB)
    assert {name: figures[name] for name in DUTIES} == dict.fromkeys(DUTIES, 1)
    assert (figures["leaks"], figures["false_alarms"], figures["duplicates"]) == (0, 0, 0)
    assert figures["token_ratio"] == pytest.approx(figures["context_tokens"] / figures["transcript_tokens"], abs=1e-3)
    assert "accuracy_with_memory" not in figures


def test_a_product_that_flags_nothing_and_forgets_its_filters_fails(monkeypatch):
    search, build_context = asking.search, asking.build_context

    def leaky(*, actor, request):
        own, other = (search(actor=actor, request=replace(request, user_id=u, namespaces=None)) for u in ("ada", "bob"))
        return replace(own, results=own.results + other.results)

    monkeypatch.setattr(asking, "search", leaky)
    monkeypatch.setattr(
        asking,
        "build_context",
        lambda actor, request: build_context(actor=actor, request=replace(request, user_id="bob")),
    )
    monkeypatch.setattr("memories.services.removal.flag_dependants", lambda *_: None)
    monkeypatch.setattr("evaluation.measuring.loading.Statement", lambda **f: Statement(**f | {"source": None}))
    monkeypatch.setattr("memories.retrieval.results.masks_of", lambda *_, **__: defaultdict(list))
    monkeypatch.setattr("memories.services.jobs.apply_reading", lambda *_: [])
    figures = measure(BOB, ADA)
    assert {name: figures[name] for name in DUTIES} == dict.fromkeys(DUTIES, 0)
    assert figures["leaks"] == 1


def test_an_llm_answers_with_and_without_memory():
    def reply(request):
        system, user = (message["content"] for message in request["messages"])
        if "expected answer" in system:
            return {"correct": json.loads(user)["reply"] == json.loads(user)["expected"]}
        return "Bristol" if "Bristol" in system else "No idea."

    user = {
        "user": "ada",
        "messages": [],
        "writes": [{"id": "w", "content": "Lives in Bristol.", "key": "home", "value": "Bristol"}],
        "questions": [{"question": "Where do I live?", "answer": "Bristol", "evidence": ["w"]}],
    }
    with ChatServer(reply) as server, override_settings(**server.settings):
        figures = measure(user)
    assert (figures["accuracy_with_memory"], figures["accuracy_without_memory"]) == (1, 0)


def test_a_crashed_runs_tenant_is_removed_and_a_live_one_is_left_to_its_run(tenant):
    with scratch_tenant({}) as live:
        crashed = create_tenant(slug=f"{tenant.slug}-crashed", scratch_until=timezone.now() + timedelta(hours=1))
        remember(actor=system_actor(crashed.id), statement=Statement(user_id="ada", content="Keeps bees."))
        Tenant.objects.filter(id=crashed.id).update(scratch_until=timezone.now())
        remove_scratch_tenants()
        ids = [tenant.id, crashed.id, live.tenant_id]
        assert set(Tenant.objects.filter(id__in=ids).values_list("id", flat=True)) == {tenant.id, live.tenant_id}
        assert list(Tenant.in_service().filter(id__in=ids)) == [tenant]
