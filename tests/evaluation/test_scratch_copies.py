"""An erasure that comes while a run holds a copy of the person."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from compliance.erasure.requesting import request_erasure
from compliance.erasure.targets import find_target
from compliance.running import run_here
from evaluation.measuring import scratch
from evaluation.measuring.asking import Interview
from evaluation.measuring.checks import RunSettings
from evaluation.models import Run
from evaluation.services.runs import perform_run, start_run
from memories.services.remembering import Statement, remember
from tenants.actors import system_actor
from tenants.models import Tenant
from tenants.scope import tenant_scope


def copies(tenant):
    return Tenant.objects.filter(slug__startswith=scratch.of_tenant(tenant.id))


def erasure_of(tenant, /, **target):
    actor = system_actor(tenant.id)
    with tenant_scope(tenant.id):
        return request_erasure(actor=actor, target=find_target(actor, **target), wake_worker=False)


def in_another_thread(work):
    def closing():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(closing).result()


@pytest.fixture
def erase_during_a_run(api, monkeypatch):
    """Returns how many copies there were when the erasure completed, and the run."""
    api.say("I live in Leeds.")
    trace_id = api.post("search/", {"user_id": "u1", "query": "Where do I live?"})["trace_id"]
    api.post("evaluation/cases/", {"trace_id": trace_id})
    ask, left = Interview.ask, []

    def during(**target):
        def erase():
            assert copies(api.tenant).count() == 1
            run_here(erasure_of(api.tenant, **target))
            return copies(api.tenant).count()

        def interrupted(self, question):
            left.append(in_another_thread(erase))
            return ask(self, question)

        monkeypatch.setattr(Interview, "ask", interrupted)
        settings = RunSettings(context_tokens=None)
        run = start_run(actor=system_actor(api.tenant.id), data_set="saved", settings=settings, wake_worker=False)
        perform_run(run)
        with tenant_scope(api.tenant.id):
            return left, Run.objects.filter(id=run.id).first()

    return during


@pytest.mark.parametrize("reach", ["person", "session", "memory", "shared memory"])
def test_the_copy_is_gone_when_the_erasure_completes_and_its_cases_are_not_scored(api, erase_during_a_run, reach):
    shared = remember(actor=system_actor(api.tenant.id), statement=Statement(shared=True, content="Opens at nine."))
    targets = {
        "person": {"user_id": "u1"},
        "session": {"user_id": "u1", "session_id": "s1"},
        "memory": {"memory_id": api.remember("Collects stamps.")["memory"]["id"]},
        "shared memory": {"memory_id": shared.memory.id},
    }
    left, run = erase_during_a_run(**targets[reach])
    assert (left, run.problem) == ([0], "There was nothing to check.")


def test_erasing_the_tenant_removes_its_copies(api, erase_during_a_run):
    assert erase_during_a_run(tenant=api.tenant.slug) == ([0], None)


def test_erasing_someone_else_leaves_the_run_alone(api, erase_during_a_run):
    api.remember("Keeps bees.", user_id="u2")
    left, run = erase_during_a_run(user_id="u2")
    assert (left, run.metrics["hit@1"]) == ([1], 1)


def test_a_copy_is_removed_while_its_run_keeps_writing(actor):
    person = remember(actor=actor, statement=Statement(user_id="u1", content="Keeps bees.")).memory.user_id
    writing = threading.Event()

    def write():
        with scratch.scratch_tenant({}, source=scratch.of_person(actor.tenant_id, person)) as copy:
            for number in range(500):
                remember(actor=copy, statement=Statement(user_id="u1", content=f"Has hive {number}."))
                writing.set()

    tenant = Tenant.objects.get(id=actor.tenant_id)
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(in_another_thread, write)
        assert writing.wait(60)
        run_here(erasure_of(tenant, user_id="u1"))
        assert not copies(tenant).exists()
        assert isinstance(run.exception(), scratch.CopyErased)
